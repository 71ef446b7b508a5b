"""The words that tell a name from ordinary prose. All are in lower case and without accents."""

import re


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


ENGLISH = _words("""
    the and of to it its are were be been has have had with for from that this these those there they them their you
    your she her his he we our not but or if which who what when is by at all would could should can""")
OTHER_LANGUAGES = _words("""
    der die das und ist sind nicht ein eine einen mit von fur auf im zu bei hat haben wurde sie ich dem des wird ihr
    ihre le la les et est sont une du pour avec dans sur pas vous il elle au el los las y es estan esta un una con por
    para del que en de os um uma nao em sao tem di che sono gli het een van zijn niet och ar att jest sie nie""")

# Each of these may have a capital in a heading, a label or a piece of advice, and then names no record.
_EVERYDAY = _words("""
    a about above access account across action active add admin advice affect after again against age agreement ahead
    alert allow along already also alternative although always among amount an analysis annual another answer any
    anyone anything apart app apply approval approve area around as ask asset assign attention audit availability
    available average avoid away back background backup bad balance base basic battery because before begin below
    best better between big blank blast block book both bottom break breakdown brief bring broken budget build
    business busy buy call cancel candidate cannot capacity care case catch category cause caution caveat center
    centre chain change channel chase check choice choose class clean clear click close code collect column come
    comment common company compare complete compliance computer concern conclusion condition confirm conflict
    consider contact context continue contract copy core correct cost count cover coverage create critical currency
    current custodian custom cycle daily damage dashboard data date day dead deadline decide default delete
    department depend dependency dependent depth desk detail device did direct disaster disk do does done down
    download downstream downtime draft drive due during each early edit effect either else email employee empty end
    enough ensure entry equipment error escalate estimate even event ever every everyone everything evidence exact
    example except expect expire expiry export extend extra fact factor fail failover failure false far fault few
    field figure file fill filter final finally find finding fine finish first fix flag fleet focus follow former
    found four free full further future gap general get give given glance go goes gone good grand great group half
    hand handle hardware head health hello help here hi high highlight history hold holder home hour how however id
    idea immediate impact import important in inbox incident include indirect info information inside inspect instead
    into inventory investigate issue item job just keep key kind kit know known label laptop large last late later
    latest lead least leave leaver left lend less let level licence license life lifecycle like likely limit line link
    list live loan local location log long look loss lost low main maintenance major make manage manager manual
    manufacturer many mark match maximum may maybe me mean meanwhile medium member memory merge message method might
    mind minimum minor miss model moderate money monitor month more most move much must my name near need neither net
    never new news next no nobody none nor normal note nothing notice notify now number off offboard offline ok okay
    old on once one online only open operator option order other otherwise out outage outcome outlook over overall
    overdue overview own owner page paid part partial past path pay people per percent perhaps period person phase
    phone pick picture place plan please plus point policy possible potential power prepare previous price primary
    priority problem process progress proof provide purchase put quality quantity quarter question quick quorum radius
    raise range rank rate rather reach read ready real reason reassign recap recent reclaim recommend record recover
    recovery reduce redundancy redundant reference refresh remain remember remind reminder remove renew renewal repair
    replace reply report request require reserve resolve response responsible rest restore result retire retry return
    review right risk role room root round row rule run safe safety same save say scenario schedule scope score search
    seat second secondary security see select send serial service set setting setup several severity shall share short
    show side sign simple since single site size small snapshot so software some someone something soon sorry source
    spare spend spent staff stage standard start state status stay step still stock stocktake stop sub subject
    subtotal success such suggest sum summary supplier supply support sure suspect swap system table tag take takeaway
    target task team technical tell term test than thank then therefore thing third though three through thus ticket
    tier time timeline tip title today together tomorrow too tool top total track treat trend true try turn two type
    unable unclear under undo unfortunately unit unknown unless until up update upgrade upon upstream urgent usage use
    user value vendor verdict verify version very via view viewer wait want warn warranty watch wave way web week well
    where whether while whole whom whose why will window within without work worst worth write wrong year yes
    yesterday yet zero
    monday tuesday wednesday thursday friday saturday sunday mon tue wed thu fri sat sun i am pm
    mr mrs ms dr herr herrn frau mme sr sra ihnen ihren ihrem ihrer english german french spanish""")
# What advice mentions, whether or not the inventory has it.
_OF_THE_TRADE = _words("""
    assetpilot slack excel markdown intune jamf netbox entra okta jira servicenow windows linux mac macos ios android
    microsoft google workspace pro zoom pagerduty war
    directory bitlocker filevault applecare wi fi wi-fi e-mail it hr ui api csv distribution uninterruptible
    finance legal procurement engineering sales facilities helpdesk ops network server printer tablet desktop dock
    headset keyboard mouse switch router firewall storage office sev-1 sev-2 sev-3 sev1 sev2 sev3 tier-1 tier-2
    ipv4 ipv6 sha-256 utf-8 iso-8601 iso-27001 soc2 x86 x64 m365 o365 win10 win11 usb-c""")
_ORDINARY = ENGLISH | OTHER_LANGUAGES | _EVERYDAY | _OF_THE_TRADE
# Where any word may have a capital, these still show that a person is meant.
GIVEN_NAMES = _words("""
    aaron adam ahmed aisha alan alex alexander ali alice amanda amy ana andrea andrew angela ann anna anne anthony
    ashley barbara ben benjamin bob brian carlos carol charles charlie charlotte chris christopher claire daniel dave
    david diana edward elena elizabeth emily emma eric erika eve fatima george hannah hans helen henry jack jacob james
    jane jason jean jennifer jessica jim joe john jonathan jordan jose joseph juan julia julie karen kate kevin laura
    liam linda lisa lucas luis marco maria marie martin mary matthew max michael michelle mike mohammed nancy nicole
    noah oliver olivia omar patricia paul peter pierre priya rachel raj rebecca richard robert ryan sam samuel sandra
    sara sarah scott sofia sophia sophie stephen steve steven susan thomas tim tom wei william""")
COLUMNS_OF_NAMES = _words("""name who person people owner holder custodian borrower user employee manager contact by to
    service services location office site vendor manufacturer supplier department model host hostname""")
_INFLECTION = re.compile(r"(?:ies|ied|es|s|ed|ing|ly|est)$")
_ENDING_OF_A_WORD = re.compile(
    r"[a-z]{3}(?:[ts]ions?|ments?|it(?:y|ies)|ness|ships?|[ai]ble|ives?|ous|ful|ing|ed|ally|[ae]nces?)$"
)

_MONTH_NAMES = (
    "january jan januar janvier enero janeiro gennaio januari",
    "february feb februar février febrero fevereiro febbraio februari",
    "march mar märz mars marzo março maart",
    "april apr avril abril aprile",
    "may mai mayo maio maggio mei",
    "june jun juni juin junio junho giugno",
    "july jul juli juillet julio julho luglio",
    "august aug août agosto augustus",
    "september sep sept septembre septiembre setembro settembre",
    "october oct oktober okt octobre octubre outubro ottobre",
    "november nov novembre noviembre novembro",
    "december dec dezember dez décembre diciembre dezembro dicembre",
)
MONTHS = {name: number for number, names in enumerate(_MONTH_NAMES, 1) for name in names.split()}
WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_COUNTING = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen
    seventeen eighteen nineteen twenty"""
NUMBERS = {word: number for number, word in enumerate(_COUNTING.split())} | {"both": 2, "dozen": 12, "thirty": 30}

ROUGHLY = _words("""about around roughly approximately approx nearly almost over under than some circa ca etwa rund
    environ pres unos unas cerca aproximadamente""")
ADVISING = _words("recommend suggest consider typically usually ideally could should example")
SPANS_OF_TIME = _words("minute minutes hour hours day days week weeks month months year years")
DAYS = _words("day days tag tage tagen jour jours dia dias giorni dagen")
BEFORE_AN_ID = _words("id ids no nr number serial ref reference task change proposal version")
BEFORE_A_POSITION = _words("step option wave phase tier priority level page top part round")


def is_ordinary(word: str) -> bool:
    stem = _INFLECTION.sub("", word)
    forms = (word, word.removesuffix("s"), stem, stem + "e", stem + "y") if len(stem) > 2 else (word,)
    if word in MONTHS or word in NUMBERS or not _ORDINARY.isdisjoint(forms):
        return True
    return bool(_ENDING_OF_A_WORD.search(word))  # Few names end as "Mitigation" and "Outstanding" do.
