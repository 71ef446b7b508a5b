"""Callers who bring a JWT from the configured OpenID Connect issuer."""

import time
from typing import Any

import httpx2
import jwt

from assetpilot.domain.caller import EVERYONE, Caller, Role
from assetpilot.domain.errors import AssetPilotError, Unavailable, printable
from assetpilot.settings import Settings, is_safe_url

# With a symmetric algorithm, anyone who has read the published keys could sign.
ALGORITHMS = ("RS256", "RS384", "RS512", "PS256", "PS384", "PS512", "ES256", "ES384", "ES512", "EdDSA")
CLOCK_SKEW_SECONDS = 60
KEYS_KEPT_SECONDS = 300
REFETCH_SECONDS = 30
FETCH_SECONDS = 5
PAUSE_AFTER_FAILURE_SECONDS = 5

# PyJWT's own messages may quote parts of the token.
_FAULTS = {
    jwt.ExpiredSignatureError: "has expired",
    jwt.ImmatureSignatureError: "is not valid yet",
    jwt.InvalidAudienceError: "is meant for another audience",
    jwt.InvalidIssuerError: "is from another issuer",
    jwt.MissingRequiredClaimError: "lacks one of the claims iss, aud, exp and sub",
}


class Issuer:
    def __init__(self, url: str, settings: Settings) -> None:
        self._url = url
        self._settings = settings
        self._keys = _DiscoveredKeys(url)

    def caller_of(self, token: str, face: str) -> tuple[Caller, str | None]:
        """With their email, if the issuer has verified it."""
        claims = self._verified(token)
        subject = claims["sub"]
        if not (0 < len(subject) <= 255 and subject.isprintable()):
            raise AssetPilotError("unauthorized", "The token's subject is not usable.")
        # Anyone can claim an address. Cognito writes the flag as text for a federated user.
        email = claims.get("email") if claims.get("email_verified") in (True, "true") else None
        names = (email, *map(claims.get, ("cognito:username", "username", "preferred_username")), subject)
        name = next(each for each in names if each and isinstance(each, str))
        caller = Caller(f"oidc:{subject}", printable(name), self._role(claims), face)
        return caller, email if isinstance(email, str) and email.isprintable() else None

    def _verified(self, token: str) -> dict[str, Any]:
        try:
            claims = jwt.decode(
                token,
                self._keys.get_signing_key_from_jwt(token),
                algorithms=ALGORITHMS,
                issuer=self._url,
                leeway=CLOCK_SKEW_SECONDS,
                options={"require": ["iss", "exp", "sub"], "verify_aud": False},
            )
            if not any(each in _audiences(claims) for each in self._settings.oidc_audiences):
                raise jwt.InvalidAudienceError
            return claims
        except jwt.PyJWTError as error:
            fault = _FAULTS.get(type(error), "is malformed, or not signed by the issuer")
            raise AssetPilotError("unauthorized", f"The token {fault}.") from None

    def _role(self, claims: dict[str, Any]) -> Role:
        name = self._settings.oidc_role_claim
        values = _claim(claims, name)
        held = values if isinstance(values, list) else [values]
        if roles := [role for group, role in self._settings.oidc_roles if group in (*held, EVERYONE)]:
            return max(roles, key=list(Role).index)
        raise AssetPilotError("forbidden", f'The token is valid, but its claim "{name}" grants no role here.')


def _audiences(claims: dict[str, Any]) -> list[object]:
    # Cognito's access tokens name only the client that they were issued to.
    name = "client_id" if "aud" not in claims and claims.get("token_use") == "access" else "aud"
    if name not in claims:
        raise jwt.MissingRequiredClaimError(name)
    return list(claims[name]) if isinstance(claims[name], list) else [claims[name]]


def _claim(claims: dict[str, Any], name: str) -> object:
    """A name may have dots of its own, as in https://example.com/roles."""
    if name in claims:
        return claims[name]
    found: object = claims
    for part in name.split("."):
        found = found.get(part) if isinstance(found, dict) else None
    return found


class _DiscoveredKeys(jwt.PyJWKClient):
    """PyJWT caches the keys, and fetches under a lock. This finds their address, and spares an issuer that is away."""

    def __init__(self, issuer: str) -> None:
        super().__init__(issuer, lifespan=KEYS_KEPT_SECONDS, cooldown_duration=REFETCH_SECONDS, timeout=FETCH_SECONDS)
        self._issuer = issuer
        self._failure = ""
        self._paused_until = 0.0

    def fetch_data(self) -> Any:
        if time.monotonic() >= self._paused_until:
            try:
                self.uri = discover(self._issuer)["jwks_uri"]
                return super().fetch_data()
            except (httpx2.HTTPError, jwt.PyJWTError, OSError, ValueError) as error:
                self._failure = f"The OIDC issuer's keys cannot be fetched: {error}"
                self._paused_until = time.monotonic() + PAUSE_AFTER_FAILURE_SECONDS
        raise Unavailable(self._failure)


def discover(issuer: str) -> dict[str, Any]:
    """The issuer's metadata. Raises httpx2.HTTPError or ValueError."""
    url = f"{issuer.rstrip('/')}/.well-known/openid-configuration"
    match httpx2.get(url, timeout=FETCH_SECONDS).raise_for_status().json():
        case {"issuer": named, "jwks_uri": str(keys)} as metadata if named == issuer and is_safe_url(keys):
            return dict(metadata)
    raise ValueError(f"{url} must give exactly OIDC_ISSUER as its issuer, and an https jwks_uri.")
