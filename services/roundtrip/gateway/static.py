"""The browser page as the gateway serves it: a request in, a response out, and no network.

Every address of the page gets the same document, whose script draws the screen. So fetching an
invitation, as a messenger does for its preview, takes no seat.
"""

import base64
import functools
import gzip
import hashlib
import html
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from roundtrip.gateway.brand import Brand
from roundtrip.gateway.previews import LinkPreview, plain_preview

# The addresses that services/web/src/routes.tsx draws.
_SCREEN = re.compile(
    r"/(?:(?:r|play|watch|replay|review)/[^/]{1,200}"
    r"|(?:rules|quick|profile|leaderboard)(?:/[^/]{1,200})?"
    r"|tables|transfer|account|check)?/?"
)
_HTML = "text/html; charset=utf-8"
_TYPES = {
    ".css": "text/css; charset=utf-8",
    ".js": "text/javascript; charset=utf-8",
    ".png": "image/png",
    ".svg": "image/svg+xml",
    ".webmanifest": "application/manifest+json",
}
_POLICY = (
    "default-src 'none'; script-src {scripts}; style-src {styles}; img-src 'self' data:; "
    "connect-src 'self'; manifest-src 'self'; base-uri 'none'; form-action 'none'; "
    "frame-ancestors {ancestors}"
)
_MANIFEST = "/manifest.webmanifest"
_CACHED_DOCUMENTS = 256
_NOT_BUILT = (
    b"<!doctype html><html lang=en><title>Roundtrip</title>"
    b"<p>The page is not built. Run <code>npm ci && npm run build</code> in "
    b"<code>services/web</code>, then start the gateway again.</p></html>"
)


class Page(NamedTuple):
    status: int
    headers: dict[str, str]
    body: bytes


class _File(NamedTuple):
    content_type: str
    plain: bytes
    zipped: bytes
    digest: str


class StaticSite:
    """The bundle in `folder`, held in memory."""

    def __init__(
        self,
        folder: Path,
        brand: Brand | None = None,
        embed_origins: Sequence[str] = (),
        well_known: Mapping[str, tuple[str, bytes]] | None = None,
    ) -> None:
        """`well_known` has the content type and the contents of each file, by name."""
        self.version = ""
        self._brand = brand = brand or Brand()
        self._well_known = {
            f"/.well-known/{name}": _pack(*file) for name, file in (well_known or {}).items()
        }
        self._document = ""
        self._files: dict[str, _File] = {}
        if (folder / "index.html").is_file():
            self.version = (folder / "version").read_text(encoding="ascii")
            origins = f'<meta name="embed-origins" content="{" ".join(embed_origins)}">'
            template = (folder / "index.html").read_text(encoding="utf-8")
            self._document = template.replace("<!--settings-->", brand.head() + origins)
            for file in folder.rglob("*"):
                if file.suffix in _TYPES:
                    address = f"/{file.relative_to(folder).as_posix()}"
                    self._files[address] = _pack(_TYPES[file.suffix], file.read_bytes())
            manifest = brand.manifest(self._files[_MANIFEST].plain)
            self._files[_MANIFEST] = _pack(_TYPES[".webmanifest"], manifest)
            if logo := brand.logo:
                self._files[logo.path] = _pack(logo.content_type, logo.content)
        self._not_built = _pack(_HTML, _NOT_BUILT)
        self._not_found = _pack("text/plain", b"Not found\n")
        self._document_with = functools.lru_cache(_CACHED_DOCUMENTS)(self._pack_document)
        self._guards = {
            "Content-Security-Policy": _POLICY.format(
                scripts=_sources("script", self._document),
                styles=_sources("style", self._document),
                ancestors=" ".join(embed_origins) or "'none'",
            ),
            "X-Content-Type-Options": "nosniff",
            "Referrer-Policy": "same-origin",
        }

    def respond(
        self, path: str, headers: Mapping[str, str], origin: str, preview: LinkPreview | None = None
    ) -> Page:
        """Answers a GET or a HEAD of the raw target `path`. Others reach the page at `origin`."""
        page = self._find(path.partition("?")[0], headers, origin, preview)
        return page._replace(headers=self._guards | page.headers)

    def _find(
        self, path: str, headers: Mapping[str, str], origin: str, preview: LinkPreview | None
    ) -> Page:
        if file := self._well_known.get(path):
            return _send(200, file, headers, "public, max-age=300")
        if not self._document:
            return _send(503, self._not_built, headers, "no-store")
        if file := self._files.get(path):
            # An asset's name holds the hash of its contents.
            lasting = path.startswith("/assets/")
            caching = "public, max-age=31536000, immutable" if lasting else "public, max-age=86400"
            return _send(200, file, headers, caching)
        if path.startswith(("/assets/", "/.well-known/")):
            return _send(404, self._not_found, headers, "no-store")
        known = _SCREEN.fullmatch(path)
        file = self._document_with(_tags(self._brand, origin, path, preview) if known else "")
        return _send(200 if known else 404, file, headers, "no-cache")

    def _pack_document(self, tags: str) -> _File:
        document = self._document.replace("<!--preview-->", tags)
        return _pack(_HTML, document.encode(errors="replace"))


def _sources(tag: str, document: str) -> str:
    """The site's files, and by their hashes the document's own scripts or styles."""
    inline = re.findall(rf"<{tag}>(.*?)</{tag}>", document, re.DOTALL)
    hashes = (base64.b64encode(hashlib.sha256(each.encode()).digest()) for each in inline)
    return " ".join(["'self'", *(f"'sha256-{each.decode()}'" for each in hashes)])


def _tags(brand: Brand, origin: str, path: str, preview: LinkPreview | None) -> str:
    """Open Graph's. X reads those too, once it is told which card to draw."""
    title, description = preview or plain_preview(path.split("/")[1], brand.name)
    origin = origin.rstrip("/")
    properties = {
        "type": "website",
        "site_name": brand.name,
        "title": title,
        "description": description,
        "url": origin + path,
        "image": brand.preview_path and origin + brand.preview_path,
    }
    return '<meta name="twitter:card" content="summary">' + "".join(
        f'<meta property="og:{name}" content="{html.escape(value)}">'
        for name, value in properties.items()
        if value
    )


def _pack(content_type: str, plain: bytes) -> _File:
    digest = hashlib.sha256(plain).hexdigest()[:20]
    return _File(content_type, plain, gzip.compress(plain, mtime=0), digest)


def _send(status: int, file: _File, asked: Mapping[str, str], caching: str) -> Page:
    zipped = len(file.zipped) < len(file.plain) and _takes_gzip(asked.get("Accept-Encoding", ""))
    headers = {"Cache-Control": caching, "Vary": "Accept-Encoding"}
    if status == 200:
        headers["ETag"] = etag = f'"{file.digest}{"-gzip" if zipped else ""}"'
        # Among several, or marked as weak by a proxy, it matches too.
        if etag in (cached := asked.get("If-None-Match", "")) or cached == "*":
            return Page(304, headers, b"")
    headers["Content-Type"] = file.content_type
    if zipped:
        return Page(status, {**headers, "Content-Encoding": "gzip"}, file.zipped)
    return Page(status, headers, file.plain)


def _takes_gzip(encodings: str) -> bool:
    for entry in encodings.lower().replace(" ", "").split(","):
        name, _, quality = entry.partition(";q=")
        if name == "gzip":
            return not re.fullmatch(r"0(\.0*)?", quality)
    return False
