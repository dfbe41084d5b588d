apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: nats
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/component: nats}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: gateway
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/component: gateway}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: matchmaking
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/component: matchmaking}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: engine
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/component: engine}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: clock
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/component: clock}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: bots
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/component: bots}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: admin
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/component: admin}
