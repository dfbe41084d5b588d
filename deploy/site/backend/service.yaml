apiVersion: v1
kind: Service
metadata:
  name: admin
  labels: {app.kubernetes.io/name: roundtrip}
spec:
  selector: {app.kubernetes.io/component: admin}
  ports:
    - {name: http, port: 8081, targetPort: admin}
    - {name: grpc, port: 8051, targetPort: grpc, appProtocol: kubernetes.io/h2c}
