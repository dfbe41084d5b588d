"""A copy of the deploy files, filled in as an operator would, so that real secrets stay unread."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

ROOT = Path(__file__).parents[2]
LISTED_WORD = "gooseberry"
SITE = {
    "IMAGE": "registry.test:5000/games/roundtrip:7",
    "HOST": "play.roundtrip.test",
    "GATEWAY_CLASS": "edge-class",
    "GATEWAY_PORT": "4443",
    "GATEWAY_NAMESPACE": "edge",
    "INGRESS_CLASS": "front-class",
    "INGRESS_NAMESPACE": "front",
    "INGRESS_NETWORKS": "192.0.2.0/24,198.51.100.0/24",
    "PROMETHEUS_NAMESPACE": "watchers",
}


def run(*command, **options):
    """What the command printed. Its complaint is the failure's message."""
    done = subprocess.run(command, capture_output=True, text=True, timeout=90, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


class Installation:
    def __init__(self, root):
        self.root = root
        self.deploy = root / "deploy"
        self.secrets = self.deploy / "secrets"
        leave_out = shutil.ignore_patterns("secrets")
        shutil.copytree(ROOT / "deploy", self.deploy, symlinks=True, ignore=leave_out)
        for name in (
            "deploy/secrets/kustomization.yaml",
            "deploy/secrets/.gitignore",
            "scripts/secrets.sh",
        ):
            (root / name).parent.mkdir(exist_ok=True)
            shutil.copy(ROOT / name, root / name)
        self.set_site(**SITE)

    def set_site(self, **values):
        file = self.deploy / "site/site.env"
        for name, value in values.items():
            text, count = re.subn(rf"(?m)^{name}=.*$", f"{name}={value}", file.read_text())
            assert count == 1, name
            file.write_text(text)

    def edit(self, name, old, new):
        file = self.deploy / name
        assert old in file.read_text()
        file.write_text(file.read_text().replace(old, new))

    def turn_on(self, overlay, component):
        """One of those that an overlay lists in comments."""
        self.edit(
            f"kubernetes/{overlay}/kustomization.yaml", f"# - {component}\n", f"- {component}\n"
        )

    def add_components(self, overlay, key_set, board):
        for component in (
            "../zones",
            *(f"../../site/{it}" for it in ("issuer", "boards", "words")),
        ):
            self.turn_on(overlay, component)
        (self.deploy / "site/words/words.txt").write_text(f"{LISTED_WORD}\n")
        (self.deploy / "site/issuer/jwks.json").write_text(key_set)
        (self.deploy / "site/boards/travel.json").write_text(board)

    def make_secrets(self):
        script = self.root / "scripts/secrets.sh"
        return subprocess.run([script], capture_output=True, text=True, timeout=30)

    def bring_certificate(self, alternative_name):
        """Puts an operator's own certificate in place of the one that `make secrets` wrote."""
        command = (
            "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /O=Own"
            f" -addext subjectAltName={alternative_name} -keyout tls.key -out tls.crt"
        )
        run(*command.split(), cwd=self.secrets)

    def render(self, folder):
        return run("kubectl", "kustomize", self.deploy / "kubernetes" / folder)

    def compose(self, *overrides):
        """The Compose file as Compose itself resolves it, which needs no engine."""
        files = [f"--file={self.deploy / name}" for name in ("compose/compose.yaml", *overrides)]
        command = ["docker-compose", *files, "config", "--format", "json"]
        return json.loads(run(*command, env={"PATH": os.environ["PATH"]}).replace("$$", "$"))
