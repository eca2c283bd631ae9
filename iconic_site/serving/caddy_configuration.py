"""What Caddy is told, in its own JSON. Releases from 2.6 on understand it."""

from dataclasses import dataclass
from typing import Any

from django.conf import settings

from iconic_site.serving.fronts import LOOPBACK, in_url
from pipeline.views.links import is_local

HTTP_PORT, HTTPS_PORT = 80, 443


@dataclass(frozen=True)
class Name:
    domain: str
    port: int = HTTPS_PORT

    @property
    def address(self) -> str:
        return f"https://{self.domain}:{self.port}".removesuffix(f":{HTTPS_PORT}")

    @property
    def is_local(self) -> bool:
        return is_local(self.address)

    @property
    def has_own_authority(self) -> bool:
        return self.is_local and not settings.ACME_URL

    @property
    def ports(self) -> list[int]:
        """Plain HTTP is for redirects, and for proving to an authority that the name is ours."""
        return [self.port] if self.is_local else [HTTP_PORT, self.port]


def configuration(site: Name, host: str, upstream: int) -> dict[str, Any]:
    server = {
        "listen": [f"{in_url(host)}:{site.port}"],
        "protocols": ["h1", "h2"],
        # Bodies have no deadline, since an archive can take hours. The site ends a stalled one.
        "read_header_timeout": "20s",
        "idle_timeout": "2m",
        "automatic_https": {"disable_redirects": site.is_local},
        "routes": [
            {"match": [{"host": [site.domain]}], "handle": [proxy(site, upstream)]},
            {"handle": [{"handler": "static_response", "status_code": 421}]},
        ],
    }
    policy = {"subjects": [site.domain], "issuers": [issuer(site, host)]}
    apps: dict[str, Any] = {
        "http": {"servers": {"iconic": server}, "grace_period": "1s"},
        "tls": {"automation": {"policies": [policy]}},
    }
    if site.has_own_authority:
        apps["pki"] = {"certificate_authorities": {"local": {"install_trust": False}}}
    about_visitors = ["http.log", "http.stdlib", "http.handlers"]
    return {
        "admin": {"disabled": True, "config": {"persist": False}},
        "logging": {
            "logs": {"default": {"encoder": {"format": "json"}, "exclude": about_visitors}}
        },
        "apps": apps,
    }


def proxy(site: Name, upstream: int) -> dict[str, Any]:
    """Caddy writes X-Forwarded-For and X-Forwarded-Proto itself, and drops a visitor's."""
    # HSTS for localhost would shut a browser out of everything else that is served there.
    dropped = ["Strict-Transport-Security"] if site.is_local else []
    return {
        "handler": "reverse_proxy",
        "upstreams": [{"dial": f"{LOOPBACK}:{upstream}"}],
        # Less than the web server's own, or an answer could be sent down a closing connection.
        "transport": {"protocol": "http", "keep_alive": {"idle_timeout": "90s"}},
        "headers": {"response": {"delete": dropped}},
    }


def issuer(site: Name, host: str) -> dict[str, Any]:
    if site.has_own_authority:
        return {"module": "internal"}
    challenges = {
        "bind_host": host,
        "http": {"disabled": HTTP_PORT not in site.ports},
        "tls-alpn": {"disabled": HTTPS_PORT not in site.ports},
    }
    # Left out, the authority is Let's Encrypt.
    authority = dict.fromkeys(("ca", "test_ca"), settings.ACME_URL) if settings.ACME_URL else {}
    return {"module": "acme", "challenges": challenges, **authority}
