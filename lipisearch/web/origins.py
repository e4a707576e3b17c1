"""The sites whose pages may call the API."""

from contextlib import suppress

from pydantic import AnyHttpUrl, ValidationError

from lipisearch.errors import LipisearchError

ANY_ORIGIN = "*"


def origin_of(site: str) -> str:
    """The site as browsers write it in `Origin`, which is compared letter for letter.

    So `HTTPS://Songs.Example:443/` becomes `https://songs.example`. `null` is refused, since any
    site can make a sandboxed frame that has this origin.
    """
    if site == ANY_ORIGIN:
        return site
    with suppress(ValidationError):
        url = AnyHttpUrl(site)
        has_more = url.path != "/" or url.query or url.fragment or url.username or url.password
        if not has_more and "*" not in site and "," not in site:
            return str(url).removesuffix("/")
    raise LipisearchError(
        f"an origin is one site's scheme and host, such as https://songs.example, not {site!r}"
    )
