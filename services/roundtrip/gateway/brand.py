"""The operator's name, logo and colours, as they go into the page's document and manifest."""

import hashlib
import html
import json
import struct
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self
from xml.etree import ElementTree

import structlog

from roundtrip.gateway import palette
from roundtrip.runtime.errors import CannotRun
from roundtrip.runtime.settings import Settings

log = structlog.get_logger()

MOST_LOGO_BYTES = 256 * 1024

_PNG = "image/png"
_PNG_START = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"
_PNG_END = b"IEND\xaeB`\x82"
_SVG_ROOT = "{http://www.w3.org/2000/svg}svg"


@dataclass(frozen=True)
class Logo:
    content_type: str
    content: bytes
    sizes: str
    """As a manifest writes them."""

    @property
    def path(self) -> str:
        digest = hashlib.sha256(self.content).hexdigest()[:12]
        return f"/assets/logo-{digest}.{'png' if self.content_type == _PNG else 'svg'}"


@dataclass(frozen=True)
class Brand:
    name: str = "Roundtrip"
    logo: Logo | None = None
    shades: dict[str, str] = field(default_factory=dict)
    preview_path: str = "/preview.png"
    """The picture beside a link in a messenger, if there is one."""

    @classmethod
    def of(cls, settings: Settings) -> Self:
        """Raises CannotRun."""
        backdrop, accent = settings.brand_colour, settings.brand_accent_colour
        shades = palette.shades(backdrop, accent)
        for name, given in (("backdrop", backdrop), ("accent", accent)):
            if given and shades[name] != given:
                log.warning(
                    "a colour is changed to keep text readable", given=given, to=shades[name]
                )
        name = " ".join(settings.brand_name.split())
        logo = _read_logo(settings.brand_logo_file) if settings.brand_logo_file else None
        # Messengers show no SVG, and the page's own picture has its own name and logo in it.
        preview_path = cls.preview_path if name == cls.name and not logo else ""
        if logo and logo.content_type == _PNG:
            preview_path = logo.path
        return cls(name, logo, shades, preview_path)

    def head(self) -> str:
        """The page's script reads the name and the logo back from these elements."""
        name = html.escape(self.name)
        icon, touch_icon = (
            (self.logo.path,) * 2 if self.logo else ("/icon.svg", "/icon-maskable.png")
        )
        variables = "".join(f"--{name}:{colour};" for name, colour in self.shades.items())
        return (
            f'<title>{name}</title><meta name="application-name" content="{name}">'
            f'<meta name="theme-color" content="{self._backdrop}">'
            f'<link rel="icon" href="{icon}"><link rel="apple-touch-icon" href="{touch_icon}">'
            # It outweighs the `:root` of the style sheet that follows.
            + (f"<style>html:root{{{variables}}}</style>" if variables else "")
        )

    def manifest(self, built: bytes) -> bytes:
        manifest = json.loads(built)
        manifest |= dict.fromkeys(("name", "short_name"), self.name)
        manifest |= dict.fromkeys(("background_color", "theme_color"), self._backdrop)
        if logo := self.logo:
            manifest["icons"] = [{"src": logo.path, "sizes": logo.sizes, "type": logo.content_type}]
        return json.dumps(manifest).encode()

    @property
    def _backdrop(self) -> str:
        return self.shades.get("backdrop", palette.BACKDROP)


def _read_logo(file: Path) -> Logo:
    try:
        if file.stat().st_size > MOST_LOGO_BYTES:
            raise CannotRun(f"The logo {file} is larger than {MOST_LOGO_BYTES // 1024} KiB.")
        content = file.read_bytes()
    except OSError as error:
        raise CannotRun(f"Cannot read {file}: {error.strerror}.") from None
    if content.startswith(_PNG_START):
        if _PNG_END not in content[len(_PNG_START) + 8 :]:
            raise CannotRun(f"The logo {file} is a PNG whose end is missing.")
        width, height = struct.unpack_from(">II", content, len(_PNG_START))
        return Logo(_PNG, content, f"{width}x{height}")
    try:
        root = ElementTree.fromstring(content).tag
    except (ElementTree.ParseError, LookupError, ValueError) as error:
        raise CannotRun(f"The logo {file} is neither a PNG nor an SVG ({error}).") from None
    if root != _SVG_ROOT:
        raise CannotRun(f'The logo {file} must begin <svg xmlns="http://www.w3.org/2000/svg">.')
    return Logo("image/svg+xml", content, "any")
