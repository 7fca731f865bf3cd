"""What a column's name says, in the main European languages.

A name is a set of ideas ("Bewertungsdatum": review and date), so that a header never seen before
is understood from its parts. Contents have the last word: see profile.py.
"""

import re
import unicodedata
from functools import lru_cache

Column = str | int

# Stems match anywhere, for compounds and for headers that lost their capitals; <...> marks the
# ends of a word. The longest match wins, so "reviewer" is an author and not a review.
_IDEAS = {
    "review": "reviews? <avis> rezension(en)? resenas? recension[ei]? recensies? recenz[a-z]+ "
    "opini(ons?|ones?|oni|a|e|ao) critiques? criticas? testimonials? anmeldelser? omdome "
    "arvostelu erfahrung(en)? meinung beoordeling(en)? bewertung(en)? avaliac(ao|oes) "
    "valoracion(es)? отзыв[а-я]*",
    "text": "text[eos]? testo te[kx]sti? body contents? conten(u|ido|uto) conteudo inhalt inhoud "
    "tresc comm?ent(s|aires?|arios?|arii|[oi]|aar)? komm?ent(ar[a-z]{0,2}|ti) feedback messages? "
    "mensa(je|gem) messaggio nachricht bericht verbatims? remarks? opmerking(en)? toelichting "
    "snippet sentence <corp[so]> <cuerpo> <why> reason yorum velemeny текст комментари[йи]",
    "description": "descri(ption|pcion|zione|cao) beschreibung <opis> omschrijving details?",
    "title": "title titel titre titulo titolo tytul titlu headline heading header summary subject "
    "betreff u?e?berschrift <objet> asunto oggetto rubrik overskrift otsikko resumen? заголовок",
    "liked": "<pros?> <liked?> positi(ves?|f|fs|v|v[oi]s?|ef) a(d)?vantages? vorteile? ventajas? "
    "vantagens pluspunten zalety <plus(es)?> <pregi> voordelen klady достоинства плюсы",
    "disliked": "<cons?> disliked? negati(ves?|f|fs|v|v[oi]s?|ef) disadvantages? "
    "inconvenient(e?s)? "
    "nachteile? desventajas? desvantagens <contr(a|as|o)> minpunten <wady> <minus(es)?> <moins> "
    "difetti nadelen zapory недостатки минусы",
    "rating": "ratings? <rated?> stars?(?!t) scores? <not[ae]s?> notation sterne?n? sterren "
    "etoiles? estrell?as? stelle <voto> puntuacion puntaje punteggio pontuacao punkt(e|zahl) "
    "calificacion classificacao valutazione eval(uation)? <grade> ocena gwiazdk[ia] betyg cijfer "
    "waardering hodnoceni arvosana stj[ae]rn[eo]r vurdering karakter ertekeles <puan> <nps> <csat> "
    "satisfaction zufriedenheit bubbles? оценка рейтинг",
    "verdict": "recomm[ae]nd(ed|s|ation|e)? recomend[a-z]* empfehl[a-z]* consigli[a-z]* labels? "
    "sentiment[o]? polarity thumbs? voted.?up <target> <class> <fresh>",
    "overall": "overall gesamt global[e]? general[e]? geral complessiv[oa] algeme(en|ne) ogolna",
    "average": "average <avg> <mean> aggregated? moyenne durchschnitt promedio <medi[ao]> "
    "gemiddelde? srednia",
    "count": "counts?(?!r) <num> number <nb> anzahl <aantal> votes helpful(ness)? useful likes "
    "upvotes? downvotes? funny <cool> <utiles?> hilfreich length words quantity <qty> menge "
    "cantidad price pre(is|cio|zzo|co) <prix> amount <age> <alter> hours days nights version "
    "<size> <page> index <rank> position <year> <month> <level> <max> <min> "
    "confidence probability photos? images?",
    "reply": "repl(y|ies|ied) respon(se|ses|ded) answer antwort reponse respuesta resposta "
    "risposta reactie antwoord odpowiedz <svar> developer owner merchant <agent> <staff> "
    "manage(r|ment) handler verkaufer vendeur vendedor venditore ответ",
    "translation": "translat[a-z]* tradu[a-z]+ u?e?bersetz[a-z]* vertal[a-z]* tlumacz[a-z]* "
    "<english> <(en|eng|de|fr|es)$ перевод",
    "product": "produ[ck]t(s|o|en|u)? produit prodotto produto <items?> arti(cle|kel|culo|colo) "
    "asin <sku> <ean> <gtin> <isbn> hotel restaurante? ristorante <place> business <apps?> "
    "application package <game> movie <film> <book> <buch> <livre> <libro> listing property "
    "destination company <firma?> unternehmen entreprise empresa azienda etablissement <store> "
    "<shop> filiale branch <venue> <course> <post> airline <drug> attraction <tuote> <urun> товар",
    "site": "location standort <brand> <marke> <marque> <model> <parent> <query> seller",
    "author": "authors? auteur autor[e]? reviewer <users? customers? client[e]? kunden? "
    "buyer kaufer guest <gast> utilisateur usuario utente (be)?nutzer gebruiker klant klient "
    "uzytkownik verfasser rezensent consumer <nick pseudo profile member respondent poster "
    "student patient <critic> travell?er visitor passenger kullan[iı]c[iı] "
    "forfatt[ae]re? <kund> <by> автор",
    "name": "names? <nom> nombre <nome> naam nazwa <namn> <navn> <nimi> handle display "
    "bezeichnung <imie> имя название",
    "id": "<ids?> \\Bid> <uuid> <code> <key> <nr> <no> nummer numero <ref(erence)?>",
    "date": "dates? datum <data> <dato> fecha times? timestamp <at> <when> <zeit(punkt)?> <day> "
    "paivamaara tarih <unix epoch millis <utc> дата",
    "created": "creat(ed?|ion) submit(ted)? submission publi(shed|cation|cacion) posted written "
    "erstellt",
    "later": "updated? modified edited scraped crawled exported fetched <stay(ed)?> visit(ed)? "
    "travel order(ed)? purchased? deliver(y|ed) <check <birth joined sejour kauf bestell",
    "other": "<urls?> links? e.?mail address adresse country nationality language <lang> <city> "
    "categor[a-z]* kategorie <tags?> <type> status source device avatar verified variant "
    "depart[ae]?mento? division abteilung afdeling reparto <genre>",
    "filler": "<(of|the|and|out|de|du|des|del|della|di|do|da|la|le|l|d|der|van|von|sur|su|en|s|"
    "your|my|full|main|original|raw|value|given|is|ind|node|attributes|fields|properties|im)> "
    "<max.[0-9]+ [0-9]+",
}
_PATTERNS = [
    (idea, re.compile(re.sub("[<>]", r"\\b", "|".join(stems.split()))))
    for idea, stems in _IDEAS.items()
]


def fold(text: str) -> str:
    """Without case, accents or padding."""
    letters = unicodedata.normalize("NFKD", text.casefold().replace("ł", "l").replace("ø", "o"))
    return " ".join("".join(c for c in letters if not unicodedata.combining(c)).split())


@lru_cache(maxsize=4096)
def ideas(column: Column) -> frozenset[str]:
    """The ideas in a name, with "unknown" if some of it is not understood."""
    if isinstance(column, int):
        return frozenset()
    spaced = re.sub(
        r"(?<=[a-z])(?=[A-Z])|(?<=[A-Za-z])(?=\d)", " ", column[:200].removesuffix(".label")
    )
    name = re.sub(r"[\W_]+", " ", fold(spaced))
    matches = [(m.span(), idea) for idea, pattern in _PATTERNS for m in pattern.finditer(name)]
    found, rest = set(), name
    for (start, end), idea in sorted(matches, key=lambda match: match[0][0] - match[0][1]):
        if rest[start:end] == name[start:end]:
            found.add(idea)
            rest = rest[:start] + "_" * (end - start) + rest[end:]
    if re.search(r"[^\W_]{3}", rest):  # shorter leftovers are endings and joints
        found.add("unknown")
    return frozenset(found - {"filler"})
