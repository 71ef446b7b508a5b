"""Which files are taken to hold secrets."""

import fnmatch
import re

# Programs keep tokens in hidden files of every name, so it is the harmless ones that are listed.
_HARMLESS_HIDDEN = {".dockerignore", ".editorconfig", ".gitattributes", ".github", ".gitignore", ".python-version"}
_KEY_FOLDERS = {".aws", ".azure", ".docker", ".gnupg", ".kube", ".password-store", ".ssh"}
_SECRET_NAMES = (
    *("*.env", "*.env.*", "*.tfvars", "*.tfvars.json", "*.tfstate", "*.tfstate.*"),
    *("*.pem", "*.key", "*.p8", "*.p12", "*.pfx", "*.ppk", "*.jks", "*.keystore", "*.keytab", "*.kdbx", "*.gpg"),
    *("id_rsa*", "id_dsa*", "id_ecdsa*", "id_ed25519*", "ssh_host_*_key", "keychains"),
    *("*credentials*", "*secret", "*secrets", "*secret.*", "*secrets.*", "client_secret*", "service?account*.json"),
    *("*token", "token.json", "token.txt", "*password", "password*.txt", "*api?key", "*api?key.txt", "*apikey"),
    *("kubeconfig*", "htpasswd", "pgpass*", "shadow", "gshadow"),
)
_SECRET_NAME = re.compile("|".join(map(fnmatch.translate, _SECRET_NAMES)))
# A backup of a secret is a secret.
_BACKUP_SUFFIX = re.compile(r"(?:\.bak|\.old|\.orig|\.backup|~|-)\Z")
_PRIVATE_KEY = re.compile(rb"-----BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY|PuTTY-User-Key-File-|AGE-SECRET-KEY-1")


def is_secret_name(name: str) -> bool:
    name = name.casefold()
    if name.startswith("."):
        return name not in _HARMLESS_HIDDEN
    return bool(_SECRET_NAME.match(_BACKUP_SUFFIX.sub("", name)))


def is_key_folder(name: str) -> bool:
    return name.casefold() in _KEY_FOLDERS


def holds_private_key(content: bytes) -> bool:
    return bool(_PRIVATE_KEY.search(content))
