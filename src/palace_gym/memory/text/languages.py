"""The languages that are stemmed, each by its Snowball name, and their function words."""

import re
from collections import Counter
from collections.abc import Sequence

import Stemmer

from palace_gym.memory.text.words import STOP_WORDS, folded, words

_SAMPLED_TEXTS = 500
_SAMPLED_LETTERS = 500
_LEAST_TELLING = 4
_LEAST_SHARE = 0.1  # of a store's words, that the function words of its language make up

# `words` leaves these behind of contractions. Alone they are names and letters: Don, vitamin D.
_CLIPPED = "aren couldn d didn doesn don hadn hasn haven isn ll m re s shouldn t ve wasn weren wouldn"

_IN_LATIN_LETTERS = {
    "danish": """af at blev de den der det du efter eller en er et for fra han har hun hvad hvem hvilke
        hvilken hvor hvordan hvorfor hvornår hver i ikke jeg kan med men mig noget og om på sig skal som til
        ud var ved vi""",
    "dutch": """aan als bij dan dat de deze die dit door een elke en er haar heeft het hij hoe hoeveel ik in
        is je maar met naar niet of om ook op te uit van voor waar waarom wanneer was wat we welke werd wie
        worden wordt ze zijn""",
    "finnish": """ei että he hän ja joka jos kanssa kuin kuinka kuka kun me miksi mikä milloin minä missä
        miten mitä mutta myös ne niin oli olla on ovat se sekä sen sinä tai tämä""",
    "french": """à au aux avec c ce ces cette chaque combien comment d dans de des du elle en est et été il
        ils j je l la le les leur mais n ne nous on ont ou où par pas pour pourquoi qu quand que quel quelle
        quelles quels qui quoi s sa se ses son sont sous sur un une vous""",
    "german": """als am an auch auf aus bei das dass dem den der des die du durch ein eine einem einen einer
        er es für haben hat ich im in ist jeden mit nach nicht noch oder sich sie sind über um und unter vom
        von vor wann war warum was welche welcher welches wem wen wer werden wie wir wird wo wurde zu zum
        zur""",
    "hungarian": """a az azt csak de egy és ez ezt hány hogy hogyan hol is ki meg melyik mi miért mikor
        minden mint mit nem vagy van vannak volt""",
    "indonesian": """ada adalah akan apa atau bagaimana berapa dalam dan dari dengan di ini itu juga kami
        kapan ke mana mengapa oleh pada saya setiap siapa tidak untuk yang""",
    "italian": """a al alla che chi ci come con cosa da dal dei del della delle di dove e è gli ha hanno i il
        in l la le lo ma nel nella non ogni per perché quale quali quando quanti quanto si sono su sul un una
        uno viene""",
    "norwegian": """at av ble de den det du eller en er et etter for fra han har hun hva hvem hvilke hvilken
        hvor hvordan hvorfor hver i ikke jeg kan med meg men noe når og om på seg skal som til ut var ved vi
        å""",
    "portuguese": """a à ao as com como da das de do dos e é ela ele em está estão foi mais mas na não nas no
        nos o onde os ou para pela pelo por quais qual quando quantos que quem são se seu sua um uma""",
    "romanian": """a al ale au că când care cât ce cine cu cum de din este fost în la lui mai nu o pe pentru
        sau să se sunt și un unde""",
    "spanish": """a al cada como con cuál cuáles cuándo cuánto cuántos de del dónde el ella en es esta están
        este fue ha hay la las le lo los más no o para pero por que quién se son su sus un una y""",
    "swedish": """att av de den det du efter eller en ett från för han har hon hur i inte jag kan med men när
        och om på sig ska som till vad var varför varje vem vi vid vilka vilken är""",
    "turkish": """ama bir bu çok da daha de gibi hangi her için ile kaç kadar ki kim mi mı nasıl ne neden
        nedir nerede olan olarak ve veya""",
}
# A word in one of these scripts is stemmed in that language, whatever else the store holds.
_BY_SCRIPT = {
    "russian": "\u0400-\u04ff",
    "arabic": "\u0620-\u06ff",
    "greek": "\u0370-\u03ff\u1f00-\u1fff",
    "hindi": "\u0900-\u097f",
    "tamil": "\u0b80-\u0bff",
    "armenian": "\u0531-\u0587",
}
_SCRIPT = re.compile("|".join(f"(?P<{name}>[{letters}])" for name, letters in _BY_SCRIPT.items()))
_IN_OTHER_SCRIPTS = """
    а без бы был была были было быть в во вы где да для до его ее если есть же за зачем и из или им их к как
    какая какие каким каких какого какое какой каком какую каков какова каково каковы кем когда кого кому
    который которая которое которые которого которой которых кто куда ли мы на над не нет ни но о об он она
    они оно от откуда по под почему при с сколько со так также то у чего чем чему что чтобы эта эти это этот я
    أن أو أي أين إلى التي الذي الذين بعد بين تلك تم ثم ذلك على عن عند في قبل قد كان كانت كل كم كيف لا لم لماذا
    ما ماذا متى مع من هذا هذه هل هو هي و
    από για δεν είναι η θα και με να ο οι ποια ποιο ποιος πότε που πώς σε στη στην στο τα την της τι το
    του των और कब कहाँ का कि की के कैसे को कौन क्या क्यों था थी ने पर में यह से है हैं"""

# A store's own language goes before the one that its script suggests.
_SHARING_A_SCRIPT = {"serbian": "russian", "nepali": "hindi", "persian": "arabic"}

LANGUAGES = tuple(name for name in Stemmer.algorithms() if "porter" not in name)
FUNCTION_WORDS = {"english": STOP_WORDS - set(_CLIPPED.split())} | {
    name: frozenset(folded(listed).split()) for name, listed in _IN_LATIN_LETTERS.items()
}
OTHER_FUNCTION_WORDS = frozenset(folded(_IN_OTHER_SCRIPTS).split())


def language_of_word(word: str, of_store: str) -> str:
    script = _SCRIPT.match(word)
    suggested = script and script.lastgroup
    return suggested if suggested and suggested != _SHARING_A_SCRIPT.get(of_store) else of_store


def language_of(texts: Sequence[str], named: str = "") -> str:
    """The one that is named, unless its script tells it apart anyway.

    Else that whose function words are commonest among the words in Latin letters, or English if in doubt.
    """
    if named and named not in _BY_SCRIPT:
        return named
    sample = (text[:_SAMPLED_LETTERS] for text in texts[:: len(texts) // _SAMPLED_TEXTS + 1])
    counts = Counter(word for text in sample for word in words(text) if word < "\u0250")
    held = {name: own & counts.keys() for name, own in FUNCTION_WORDS.items()}
    uses = {name: sum(counts[word] for word in held[name]) for name in held}
    # One or two prove nothing, however often they come: "door" and "van" are Dutch ones.
    telling = [name for name in held if len(held[name] - held["english"]) >= _LEAST_TELLING]
    best = max(["english", *telling], key=uses.__getitem__)
    return best if uses[best] >= _LEAST_SHARE * counts.total() else "english"
