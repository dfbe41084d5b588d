"""Makes the page's shades from an operator's two colours, so that its text stays readable."""

import colorsys
from collections.abc import Callable

BACKDROP = "#12304a"
"""The page's own, which is also the colour of the text on its accent."""
_BACKDROP_RAISED = "#24506f"
_LEAST_CONTRAST = 4.5
"""What WCAG asks of text."""
_MOST_BACKDROP_LUMINANCE = 0.075
_STEP = 0.005


def shades(backdrop: str, accent: str) -> dict[str, str]:
    """The variables of page.css that change, by name. A colour is #rrggbb, or empty."""
    found: dict[str, str] = {}
    if backdrop:
        base = _shift_until(
            backdrop, -_STEP, lambda colour: _luminance(_raised(colour)) <= _MOST_BACKDROP_LUMINANCE
        )
        found |= {
            "backdrop": base,
            "backdrop-dark": _mix(base, "#000000", 0.3),
            "backdrop-light": _mix(base, "#ffffff", 0.07),
            "backdrop-raised": _raised(base),
            "backdrop-pale": _mix(base, "#ffffff", 0.8),
        }
    if accent:
        lightest = max(BACKDROP, found.get("backdrop-raised", _BACKDROP_RAISED), key=_luminance)
        bright = _shift_until(
            accent, _STEP, lambda colour: _contrast(colour, lightest) >= _LEAST_CONTRAST
        )
        found |= {"accent": bright, "accent-shade": _mix(bright, "#000000", 0.25)}
    return found


def _shift_until(colour: str, step: float, is_enough: Callable[[str], bool]) -> str:
    """Changes its lightness and keeps its hue. Black or white must be enough."""
    hue, lightness, saturation = colorsys.rgb_to_hls(*_channels(colour))
    while not is_enough(colour):
        lightness = min(1, max(0, lightness + step))
        colour = _written(*colorsys.hls_to_rgb(hue, lightness, saturation))
    return colour


def _raised(colour: str) -> str:
    """The lightest shade that carries light text."""
    return _mix(colour, "#ffffff", 0.14)


def _mix(colour: str, other: str, share: float) -> str:
    pairs = zip(_channels(colour), _channels(other), strict=True)
    return _written(*(one + (two - one) * share for one, two in pairs))


def _contrast(lighter: str, darker: str) -> float:
    return (_luminance(lighter) + 0.05) / (_luminance(darker) + 0.05)


def _luminance(colour: str) -> float:
    red, green, blue = (
        each / 12.92 if each <= 0.04045 else ((each + 0.055) / 1.055) ** 2.4
        for each in _channels(colour)
    )
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue


def _channels(colour: str) -> list[float]:
    return [each / 255 for each in bytes.fromhex(colour[1:])]


def _written(*channels: float) -> str:
    return "#" + bytes(round(each * 255) for each in channels).hex()
