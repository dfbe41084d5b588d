# Never scheduled. It is the template of a pod in which to run `roundtrip restore` while the
# services are stopped: kubectl create job restore --from=cronjob/restore
apiVersion: batch/v1
kind: CronJob
metadata:
  name: restore
spec:
  schedule: "@yearly"
  suspend: true
  jobTemplate:
    spec:
      backoffLimit: 0
      template:
        metadata:
          labels: {app.kubernetes.io/component: restore}
        spec:
          restartPolicy: Never
          automountServiceAccountToken: false
          enableServiceLinks: false
          terminationGracePeriodSeconds: 1
          securityContext:
            runAsNonRoot: true
            seccompProfile: {type: RuntimeDefault}
          containers:
            - name: roundtrip
              image: IMAGE
              command: [sleep, 1d]
              envFrom:
                - configMapRef: {name: settings}
                - secretRef: {name: nats-client}
                - secretRef: {name: postgres}
              env:
                - {name: ROUNDTRIP_SIGNING_KEY_FILE, value: /etc/roundtrip/signing.key}
                - {name: TMPDIR, value: /var/tmp}
              resources:
                requests: {cpu: 100m, memory: 256Mi}
                limits: {memory: 1Gi}
              securityContext:
                allowPrivilegeEscalation: false
                readOnlyRootFilesystem: true
                capabilities: {drop: [ALL]}
              volumeMounts:
                - {name: signing-key, mountPath: /etc/roundtrip, readOnly: true}
                # A backup that is piped in is kept here while it is checked.
                - {name: scratch, mountPath: /var/tmp}
          volumes:
            - name: signing-key
              secret: {secretName: signing-key}
            - name: scratch
              emptyDir: {}
