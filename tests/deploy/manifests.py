"""Rendered manifests, read as a cluster would read them. A reference that leads nowhere raises."""

import base64
import re
from ipaddress import IPv4Address, ip_network

import yaml

COMPONENT = "app.kubernetes.io/component"


def selects(selector, labels):
    expressions = selector.get("matchExpressions", [])
    assert all(each["operator"] == "In" for each in expressions)
    return selector.get("matchLabels", {}).items() <= labels.items() and all(
        labels.get(each["key"]) in each["values"] for each in expressions
    )


class Workload:
    """A Deployment, StatefulSet, Job or CronJob, as seen from one container of its pods."""

    def __init__(self, manifests, resource, container=0):
        self._manifests = manifests
        self.name = resource["metadata"]["name"]
        self.kind = resource["kind"]
        self.spec = resource["spec"].get("jobTemplate", resource)["spec"]
        self.labels = self.spec["template"]["metadata"]["labels"]
        self.pod = self.spec["template"]["spec"]
        self.container, *later = self.pod["containers"][container:]
        self.sidecar = Workload(manifests, resource, container + 1) if later else None
        self.ports = {
            each["name"]: each["containerPort"] for each in self.container.get("ports", [])
        } | (self.sidecar.ports if later else {})

    def port(self, name_or_number):
        """The number of a port that the container declares."""
        return (self.ports | {number: number for number in self.ports.values()})[name_or_number]

    def environment(self, pod_name="pod", address="127.0.0.1"):
        fields = {"metadata.name": pod_name, "status.podIP": address}
        data, values = self._manifests.data, {}
        for source in self.container.get("envFrom", []):
            ((kind, reference),) = source.items()
            kind = {"configMapRef": "ConfigMap", "secretRef": "Secret"}[kind]
            values |= data(kind, reference["name"])
        for variable in self.container.get("env", []):
            match variable:
                case {"value": text}:
                    value = re.sub(r"\$\((\w+)\)", lambda found: values[found[1]], text)
                case {"valueFrom": {"fieldRef": {"fieldPath": path}}}:
                    value = fields[path]
                case _:
                    reference = variable["valueFrom"]["secretKeyRef"]
                    value = data("Secret", reference["name"])[reference["key"]]
            values[variable["name"]] = value
        return values

    def mounts(self):
        """By path, the files of each volume."""
        volumes = {
            claim["metadata"]["name"]: {} for claim in self.spec.get("volumeClaimTemplates", [])
        }
        for volume in self.pod.get("volumes", []):
            match volume:
                case {"configMap": {"name": name}}:
                    files = self._manifests.data("ConfigMap", name)
                case {"emptyDir": _}:
                    files = {}
                case _:
                    files = self._manifests.data("Secret", volume["secret"]["secretName"])
            volumes[volume["name"]] = files
        mounts = self.container.get("volumeMounts", [])
        return {mount["mountPath"]: volumes[mount["name"]] for mount in mounts}


class Manifests:
    def __init__(self, text):
        self.text = text
        self.resources = list(yaml.safe_load_all(text))
        self.workloads = {
            each["metadata"]["name"]: Workload(self, each)
            for each in self.resources
            if {"template", "jobTemplate"} & each.get("spec", {}).keys()
        }
        (self.namespace,) = self.named("Namespace")

    def named(self, kind):
        return {each["metadata"]["name"]: each for each in self.resources if each["kind"] == kind}

    def data(self, kind, name):
        data = self.named(kind)[name]["data"]
        if kind == "Secret":
            return {key: base64.b64decode(text).decode() for key, text in data.items()}
        return data

    def selected_by(self, selector):
        return [each for each in self.workloads.values() if selects(selector, each.labels)]

    def behind(self, service, port):
        """The workload and the port to which a Service's port, by name or number, leads."""
        spec = self.named("Service")[service]["spec"]
        (workload,) = self.selected_by({"matchLabels": spec["selector"]})
        (target,) = [each for each in spec["ports"] if port in (each["name"], each["port"])]
        return workload, workload.port(target["targetPort"])

    def fewest_replicas(self, workload):
        scaler = self.named("HorizontalPodAutoscaler").get(workload.name)
        return scaler["spec"]["minReplicas"] if scaler else workload.spec.get("replicas", 1)

    def lets_through(self, caller, receiver, port):
        """Whether the network policies allow a call. An end is a workload, a namespace or an IP."""
        return self._allows(caller, "egress", "to", receiver, port) and self._allows(
            receiver, "ingress", "from", caller, port
        )

    def _allows(self, end, direction, peers, other, port):
        policies = [
            spec
            for spec in (each["spec"] for each in self.named("NetworkPolicy").values())
            if direction.title() in spec["policyTypes"] and self._is(end, spec)
        ]
        return not policies or any(
            (peers not in rule or any(self._is(other, peer) for peer in rule[peers]))
            and ("ports" not in rule or port in [each["port"] for each in rule["ports"]])
            for policy in policies
            for rule in policy.get(direction, [])
        )

    def _is(self, end, peer):
        is_ours = isinstance(end, Workload)
        if block := peer.get("ipBlock"):
            networks = [ip_network(each) for each in (block["cidr"], *block.get("except", ()))]
            inside = [isinstance(end, IPv4Address) and end in each for each in networks]
            return inside[0] and not any(inside[1:])
        if "namespaceSelector" not in peer:
            return is_ours and selects(peer["podSelector"], end.labels)
        assert "podSelector" not in peer
        namespace = self.namespace if is_ours else end
        return selects(peer["namespaceSelector"], {"kubernetes.io/metadata.name": namespace})
