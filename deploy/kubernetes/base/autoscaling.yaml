# A replica is one process and can use one core, so another is added when they average half of one.
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: gateway
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: gateway}
  minReplicas: 2
  maxReplicas: 12
  metrics:
    # A gateway reaches max_connections first, at about 280m.
    - type: Resource
      resource: {name: cpu, target: {type: AverageValue, averageValue: 200m}}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: matchmaking
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: matchmaking}
  minReplicas: 2
  maxReplicas: 12
  metrics:
    - type: Resource
      resource: {name: cpu, target: {type: AverageValue, averageValue: 500m}}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: engine
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: engine}
  minReplicas: 2
  maxReplicas: 12
  metrics:
    - type: Resource
      resource: {name: cpu, target: {type: AverageValue, averageValue: 500m}}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: clock
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: clock}
  minReplicas: 2
  maxReplicas: 4
  metrics:
    - type: Resource
      resource: {name: cpu, target: {type: AverageValue, averageValue: 500m}}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: bots
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: bots}
  minReplicas: 2
  maxReplicas: 12
  metrics:
    - type: Resource
      resource: {name: cpu, target: {type: AverageValue, averageValue: 500m}}
