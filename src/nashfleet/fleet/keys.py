"""A fleet's keys: a file for each robot and one for the operator.

One Ed25519 key serves its holder twice. It opens links by mutual TLS, with a certificate whose
name is the holder's call sign; and it signs what others may pass on. The authority's own key is
never stored, so nobody can add a member later. Certificates do not expire, since a robot may not
know the date.
"""

import base64
import datetime
import secrets
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from urllib.parse import quote as escape

from pydantic import BaseModel, ValidationError

from nashfleet.core.errors import InputError, quote
from nashfleet.core.extras import from_extra
from nashfleet.formats.files import make_folder, read_text

OPERATOR = "operator"
_SIGNATURE_BYTES = 64
_LONGEST_SIGN = 64  # what a certificate's name may hold


def call_signs(names: Sequence[str]) -> list[str]:
    """What each robot, and last the operator, is called on the network and in file names."""
    # Zenoh's callers also trust public authorities, but those certify no name without a dot.
    signs = [f"robot-{escape(name, safe='').replace('.', '%2E')}" for name in names]
    for name, sign in zip(names, signs, strict=True):
        if len(sign) > _LONGEST_SIGN:
            raise InputError(f"the name {quote(name)} is too long for a robot on a network")
    return [*signs, OPERATOR]


class Keys(BaseModel):
    """The contents of one member's file. Certificates and the private key are PEM."""

    holder: str
    private_key: str
    certificate: str
    authority: str
    public_keys: dict[str, str]  # by call sign, in hexadecimal

    def __repr_args__(self) -> list[tuple[str, str]]:
        return [("holder", self.holder)]  # the private key must not end up in a log

    def for_zenoh(self) -> dict[str, Any]:
        """Zenoh's settings for mutual TLS."""
        secret = {"root_ca_certificate": self.authority}
        for side in ("listen", "connect"):
            secret |= {f"{side}_private_key": self.private_key}
            secret |= {f"{side}_certificate": self.certificate}
        coded = {
            f"{key}_base64": base64.b64encode(v.encode()).decode() for key, v in secret.items()
        }
        # A certificate names a robot, not an address; access control checks that name.
        return coded | {"enable_mtls": True, "verify_name_on_connect": False}


def make_keys(names: Sequence[str], folder: Path) -> list[Path]:
    """Write new keys into a folder that is new or empty, all or none, for its owner alone."""
    signs = call_signs(names)
    with from_extra("fleet"):
        from cryptography.hazmat.primitives import serialization as forms
        from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder}: expected a new or empty folder; keys are never overwritten")
    root, root_name = Ed25519PrivateKey.generate(), f"nashfleet-{secrets.token_hex(8)}"
    authority = _certificate(root_name, root, root_name, root)
    private = {sign: Ed25519PrivateKey.generate() for sign in signs}
    public = {sign: key.public_key().public_bytes_raw().hex() for sign, key in private.items()}
    make_folder(folder.parent)
    try:
        with tempfile.TemporaryDirectory(dir=folder.parent) as drafts:
            (draft := Path(drafts, "keys")).mkdir(0o700)
            for sign, key in private.items():
                form = forms.Encoding.PEM, forms.PrivateFormat.PKCS8, forms.NoEncryption()
                keys = Keys(
                    holder=sign,
                    private_key=key.private_bytes(*form).decode(),
                    certificate=_certificate(sign, key, root_name, root),
                    authority=authority,
                    public_keys=public,
                )
                (file := draft / f"{sign}.key").touch(0o600)
                file.write_text(keys.model_dump_json(indent=1))
            draft.replace(folder)
    except OSError as error:
        raise InputError(f"{folder}: cannot be written: {error.strerror}") from None
    return [folder / f"{sign}.key" for sign in signs]


def _certificate(name: str, key: Any, issuer: str, issuer_key: Any) -> str:
    from cryptography import x509
    from cryptography.hazmat.primitives.serialization import Encoding

    def named(text: str) -> x509.Name:
        return x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, text)])

    certificate = (
        x509.CertificateBuilder()
        .subject_name(named(name))
        .issuer_name(named(issuer))
        .public_key(key.public_key())
        .serial_number(x509.random_serial_number())
        .not_valid_before(datetime.datetime(1970, 1, 1))
        .not_valid_after(datetime.datetime(9999, 12, 31))
        .add_extension(x509.BasicConstraints(ca=key is issuer_key, path_length=None), True)
        .sign(issuer_key, None)
    )
    return certificate.public_bytes(Encoding.PEM).decode()


def read_keys(path: Path, holder: str, signs: Sequence[str]) -> Keys:
    """A member's keys, from its file or from a folder that holds it."""
    file = path / f"{holder}.key" if path.is_dir() else path
    try:
        keys = Keys.model_validate_json(read_text(file))
        Seal(b"", signs=list(keys.public_keys), keys=keys)
    except InputError:
        raise
    except (ValidationError, ValueError, TypeError):
        raise InputError(f"{file}: expected a file that `nashfleet keygen` made") from None
    if keys.holder != holder:
        raise InputError(f"{file}: expected the keys of {holder}, found {quote(keys.holder)}")
    if absent := [sign for sign in signs if sign not in keys.public_keys]:
        raise InputError(f"{file}: was made for a team without {absent[0]}; make new keys")
    return keys


class Seal:
    """Signs and checks under one fleet's terms. With no keys, a signature is empty."""

    def __init__(self, terms: bytes, signs: Sequence[str], keys: Keys | None) -> None:
        self.size = _SIGNATURE_BYTES if keys else 0
        self._terms = terms
        if keys:
            with from_extra("fleet"):
                from cryptography.exceptions import InvalidSignature
                from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey
                from cryptography.hazmat.primitives.serialization import load_pem_private_key
            self._invalid = InvalidSignature
            self._private: Any = load_pem_private_key(keys.private_key.encode(), None)
            public = (bytes.fromhex(keys.public_keys[sign]) for sign in signs)
            self._public = [Ed25519PublicKey.from_public_bytes(key) for key in public]

    def signed(self, data: bytes) -> bytes:
        """The data, and then our signature."""
        return data + self._private.sign(self._terms + data) if self.size else data

    def opened(self, signer: int, signed: bytes) -> bytes | None:
        """The data, if the signature after it is that member's."""
        if not self.size:
            return signed
        data = signed[: -self.size]
        try:
            self._public[signer].verify(signed[-self.size :], self._terms + data)
        except self._invalid:
            return None
        return data
