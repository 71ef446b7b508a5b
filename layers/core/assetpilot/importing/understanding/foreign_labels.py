"""French, German and Spanish labels in cells, and the English ones that they stand for."""

from assetpilot.domain.keys import name_key
from assetpilot.importing.headers.columns import spelling_key

YES = ("Oui", "Vrai", "Ja", "Wahr", "Sí", "Si", "Verdadero")
NO = ("Non", "Faux", "Nein", "Falsch", "Falso")
_NOBODY = """non attribué, non affecté, personne, aucun, libre, disponible, en stock, inconnu, nicht zugewiesen,
    niemand, keiner, frei, lager, unbekannt, sin asignar, no asignado, nadie, ninguno, desconocido, almacén"""
_ENCRYPTED = {
    "Yes": ", ".join((*YES, "chiffré, verschlüsselt, cifrado")),
    "No": ", ".join((*NO, "non chiffré, nicht verschlüsselt, unverschlüsselt, no cifrado, sin cifrar")),
}
_LABELS = {
    ("assets", "status"): {
        "Available": """disponible, en stock, libre, en réserve, non attribué, verfügbar, auf lager, im lager, lager,
            frei, reserve, einsatzbereit, en almacén, sin asignar""",
        "Assigned": """attribué, affecté, prêté, en prêt, ausgegeben, zugewiesen, verliehen, ausgeliehen, asignado,
            prestado, en préstamo""",
        "In Use": """en service, utilisé, en utilisation, en production, installé, in betrieb, in benutzung,
            in verwendung, in gebrauch, im einsatz, installiert, en uso, en servicio, operativo, instalado""",
        "Active": "actif, aktiv, activo",
        "Maintenance": """en réparation, en maintenance, en panne, hors service, commandé, in reparatur, in wartung,
            defekt, bestellt, en reparación, en mantenimiento, averiado, dañado, fuera de servicio""",
        "Retired": """réformé, mis au rebut, au rebut, rebut, retiré, recyclé, ausgemustert, ausgesondert, entsorgt,
            verschrottet, stillgelegt, baja, de baja, dado de baja, retirado, desechado""",
        "Lost": "perdu, volé, verloren, gestohlen, vermisst, perdido, robado, extraviado",
    },
    ("assets", "custodian"): {"Unassigned": _NOBODY},
    ("assets", "encrypted"): _ENCRYPTED,
    ("services", "criticality"): {
        "critical": "critique, kritisch, crítica, crítico",
        "high": "haute, élevée, hoch, alta, alto",
        "medium": "moyenne, mittel, media, medio",
        "low": "basse, faible, niedrig, gering, baja, bajo",
    },
    ("maintenance", "kind"): {
        "inspection": "contrôle, inspektion, prüfung, inspección, revisión",
        "repair": "réparation, reparatur, reparación",
        "other": "autre, sonstiges, otro",
    },
    ("maintenance", "status"): {
        "scheduled": "planifié, prévu, geplant, offen, programado, planificado",
        "in_progress": "en cours, in arbeit, in bearbeitung, en curso",
        "done": "terminé, fait, erledigt, abgeschlossen, hecho, terminado, completado",
        "cancelled": "annulé, storniert, abgebrochen, cancelado",
    },
}


def _key(label: str) -> str:
    return spelling_key(name_key(label))


_ENGLISH = {
    place: {_key(label): english for english, labels in meanings.items() for label in labels.split(",")}
    for place, meanings in _LABELS.items()
}


def in_english(kind: str, field: str, label: str) -> str | None:
    labels = _ENGLISH.get((kind, field))
    return labels.get(_key(label)) if labels else None
