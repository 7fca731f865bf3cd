"""What a column's name says, in the commonest languages.

A name is a set of ideas ("Bewertungsdatum": review and date), so that a header never seen before
is understood from its parts. Contents have the last word: see profile.py.
"""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

import pandas as pd

from starlint.core.errors import StarlintError

from .masking import masked

Column = str | int
FOLDER = "folder"
"""The column that is added to files from several folders."""

# Stems match anywhere, for compounds and for headers that lost their capitals; <...> marks the
# ends of a word. The longest match wins, so "reviewer" is an author and not a review.
_IDEAS = {
    "review": "reviews? <avis> rezension(en)? resenas? recension[ei]? recensies? recenz[a-z]+ "
    "opini(ons?|ones?|oni|a|e|ao) critiques? criticas? testimonials? anmeldelser? omdome "
    "arvostelu erfahrung(en)? meinung beoordeling(en)? bewertung(en)? avaliac(ao|oes) "
    "valoracion(es)? отзыв[а-я]* відгук[а-я]* ulasan danh.gia κριτικ[ηε] مراجعة รีวิว 评论 評論 评价 "
    "評価 評價 点评 短评 影评 レビュー 口コミ クチコミ 리뷰 후기",
    "text": "text[eos]? testo te[kx]sti? body contents? conten(u|ido|uto) conteudo inhalt inhoud "
    "tresc comm?ent(s|aires?|arios?|arii|[oi]|aar)? komm?ent(ar[a-z]{0,2}|ti) feedback messages? "
    "mensa(je|gem) messaggio nachricht bericht verbatims? remarks? opmerking(en)? toelichting "
    "snippet sentence <corp[so]> <cuerpo> <why> reason yorum velemeny текст "
    "комм?ентар[а-я]* explica(tion|cion|cao) explanation noi.dung binh.luan σχολι[οα] تعليق نظر "
    "ความคิดเห็น "
    "内容 內容 正文 本文 コメント 感想 내용 본문 댓글 한줄평",
    "description": "descri(ption|pcion|zione|cao) beschreibung <opis> omschrijving details?",
    "title": "title titel titre titulo titolo tytul titlu headline heading header summary subject "
    "betreff u?e?berschrift <objet> asunto oggetto rubrik overskrift otsikko resumen? заголовок "
    "judul baslık عنوان 标题 標題 タイトル 제목",
    "liked": "<pros?> <liked?> positi(ves?|f|fs|v|v[oi]s?|ef) a(d)?vantages? vorteile? ventajas? "
    "vantagens pluspunten zalety <plus(es)?> <pregi> voordelen klady достоинства плюсы "
    "<loved?> strengths? 优点 優點 良い点 장점",
    "disliked": "<cons?> disliked? negati(ves?|f|fs|v|v[oi]s?|ef) disadvantages? "
    "inconvenient(e?s)? "
    "nachteile? desventajas? desvantagens <contr(a|as|o)> minpunten <wady> <minus(es)?> <moins> "
    "difetti nadelen zapory недостатки минусы "
    "<hated?> weakness(es)? drawbacks? 缺点 缺點 悪い点 단점",
    "rating": "ratings? <rated?> stars?(?!t) scores? <not[ae]s?> notation sterne?n? sterren "
    "etoiles? estrell?as? stelle <voto> puntuacion puntaje punteggio pontuacao punkt(e|zahl) "
    "calificacion classificacao valutazione eval(uation)? <grade> ocena gwiazdk[ia] betyg cijfer "
    "waardering hodnoceni arvosana stj[ae]rn[eo]r vurdering karakter ertekeles <puan> <nps> <csat> "
    "satisf(action|ied|ait|accion) zufrieden(heit)? bubbles? оценка оцінка рейтинг bintang "
    "<skor> penilaian <so.sao> βαθμολογια تقييم امتیاز คะแนน "
    "评分 評分 打分 星级? 評点 点数 満足度 평점 별점 점수",
    "verdict": "recomm[ae]nd(ed|s|ation|e)? recomend[a-z]* empfehl[a-z]* consigli[a-z]* labels? "
    "sentiment[o]? polarity thumbs? voted.?up <target> <class> <fresh> annotations?",
    "overall": "overall gesamt global[e]? general[e]? geral complessiv[oa] algeme(en|ne) ogolna",
    "predicted": "predict(ed|ions?)? <preds?> suggest(ed|ions?) inferred estimated <auto(matic)?> "
    "<machine> <llm> <gpt> <ai> vorhersage predi(ccion|zione|cao)",
    "question": "questions? <prompt> <frage> pregunta domanda pergunta <vraag> pytanie",
    "average": "average <avg> <mean> aggregated? moyenne durchschnitt promedio <medi[ao]> "
    "gemiddelde? srednia",
    "count": "counts?(?!r) <num> number <nb> anzahl <aantal> votes helpful(ness)? useful likes "
    "upvotes? downvotes? funny <cool> <utiles?> hilfreich length words quantity <qty> menge "
    "cantidad price pre(is|cio|zzo|co) <prix> amount <age> <alter> hours days nights version "
    "<size> <page> index <rank> position <year> <month> <level> <max> <min> "
    "confidence probability photos? images? 点赞 有用 数量 [数數]$ 价格 価格 좋아요 가격",
    "reply": "repl(y|ies|ied) respon(se|ses|ded) answer antwort reponse respuesta resposta "
    "risposta reactie antwoord odpowiedz <svar> developer owner merchant <agent> <staff> "
    "manage(r|ment) handler verkaufer vendeur vendedor venditore ответ "
    "відповідь balasan yanıt cevap 回复 回覆 返信 답변 답글",
    "translation": "translat[a-z]* tradu[a-z]+ u?e?bersetz[a-z]* vertal[a-z]* tlumacz[a-z]* "
    "<english> <(en|eng|de|fr|es)$ перевод",
    "product": "produ[ck]t(s|o|en|u)? produit prodotto produto <items?> arti(cle|kel|culo|colo) "
    "asin <sku> <ean> <gtin> <isbn> hotel restaurante? ristorante <place> business <apps?> "
    "application package <game> movie <film> <book> <buch> <livre> <libro> listing property "
    "destination company <firma?> unternehmen entreprise empresa azienda etablissement <store> "
    "<shop> filiale branch <venue> <course> <post> air(line|port) <drug> attraction <tuote> <urun> "
    "товар san.pham منتج สินค้า 商品 产品 產品 店铺 酒店 电影 製品 店舗 상품 제품 영화",
    "site": "location standort <brand> <marke> <marque> <model> <parent> <query> seller",
    "author": "authors? auteur autor[e]? reviewer <users? customers? client[e]? kunden? "
    "buyer kaufer guest <gast> utilisateur usuario utente (be)?nutzer gebruiker klant klient "
    "uzytkownik verfasser rezensent consumer <nick pseudo profile member respondent poster "
    "student patient <critic> travell?er visitor passenger kullan[iı]c[iı] "
    "forfatt[ae]re? <kund> <by> автор пользовател[ья] pengguna 用户 用戶 昵称 作者 买家 投稿者 "
    "ユーザー 작성자 닉네임 사용자",
    "name": "names? <nom> nombre <nome> naam nazwa <namn> <navn> <nimi> handle display "
    "bezeichnung <imie> имя название назва <nama> 名称 名稱 名 이름 명$",
    "id": "<ids?> \\Bid> <uuid> <code> <key> <nr> <no> nummer numero <ref(erence)?>",
    "date": "dates? datum <data> <dato> fecha times? timestamp <at> <when> <zeit(punkt)?> <day> "
    "paivamaara tarih <unix epoch millis <utc> <seconds$ дата tanggal <ngay> تاريخ "
    "时间 時間 日期 日付? 日時 날짜 일자 작성일",
    "created": "creat(ed?|ion) submit(ted)? submission publi(shed|cation|cacion) posted written "
    "erstellt",
    "later": "updated? modified edited scraped crawled exported fetched <stay(ed)?> visit(ed)? "
    "travel order(ed)? purchased? deliver(y|ed) <check <birth joined sejour kauf bestell",
    "link": "<ur[il]s?> links?",
    "other": "e.?mail address adresse country nationality language <lang> <city> "
    "categor[a-z]* kategorie <tags?> <type> status source device avatar verified variant "
    "depart[ae]?mento? division abteilung afdeling reparto <genre>",
    "filler": "<(did|of|the|and|out|de|du|des|del|della|di|do|da|la|le|l|d|der|van|von|sur|su|en|s|"
    "your|my|full|main|original|raw|value|given|is|ind|node|attributes|fields|properties|im)> "
    "<max.[0-9]+ [0-9]+",
}
# Words for how reviews were gathered, or who wrote them. They are no ideas, since a session or a
# channel can also be named and rated.
_GROUPING = re.compile(
    "variation|gender|sex|colou?r|region|state|platform|channel|browser|tier|segment|split|"
    "collector|session|batch|annotator"
)


@lru_cache(maxsize=4096)
def fold(text: str) -> str:
    """Without case, accents or padding."""
    return _unaccented(text.casefold().replace("ł", "l").replace("ø", "o"))


def _unaccented(text: str) -> str:
    letters = unicodedata.normalize("NFKD", text)
    return " ".join("".join(c for c in letters if not unicodedata.combining(c)).split())


_PATTERNS = [
    (idea, re.compile(re.sub("[<>]", r"\\b", "|".join(_unaccented(stems).split()))))
    for idea, stems in _IDEAS.items()
]


def name_key(names: pd.Series) -> pd.Series:
    """Equal for names that differ only in case, spacing or the shape of an apostrophe or dash."""
    plain = names.str.lower().str.replace("[\\s\xa0]", "", regex=True)
    return plain.str.replace("[‘’]", "'", regex=True).str.replace("[–—]", "-", regex=True)


def shown(column: Column) -> str:
    """A column's name. One without a header has a letter, as in a spreadsheet."""
    if isinstance(column, str):
        return column
    first = "" if column < 26 else shown(column // 26 - 1).removeprefix("column ")
    return f"column {first}{chr(ord('A') + column % 26)}"


def quoted(columns: Sequence[Column], most: int = 40) -> str:
    """Headers or cells for a message. Each is masked whole, as half a number would be missed."""
    names = [f'"{masked(c)[:60]}"' if isinstance(c, str) else shown(c) for c in columns[:most]]
    return ", ".join(names) + (", …" if len(columns) > most else "")


def find_column(name: Column, columns: Sequence[Column]) -> Column | None:
    """The column with this name, or else with this letter or this position from 0."""
    wanted = fold(str(name))
    fitting = (
        *(column for column in columns if column == name),
        *(column for column in columns if wanted in (fold(str(column)), fold(shown(column)))),
        *(c for c in columns if isinstance(c, int) and fold(shown(c)) == f"column {wanted}"),
        *(c for at, c in enumerate(columns) if isinstance(c, str) and str(at) == wanted),
    )
    return next(iter(fitting), None)


def column_named(name: Column, columns: Sequence[Column], purpose: str) -> Column:
    """As `find_column`, for a column that must be there. `purpose` reads as "to group by"."""
    column = find_column(name, columns)
    if column is None:
        raise StarlintError(
            f'There is no column "{name}" {purpose}. Choose one of {quoted(columns)}.'
        )
    return column


def words(column: Column) -> list[str]:
    """The words of a name, however they are joined."""
    name = column[:200].removesuffix(".label") if isinstance(column, str) else ""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Za-z])(?=\d)", " ", name)
    return re.findall(r"(?:[^\W_]|[\u0e00-\u0e7f])+", fold(spaced).replace("đ", "d"))


def is_grouping(column: Column) -> bool:
    """Whether the name is that of a way to sort reviews, other than by what they review."""
    return any(map(_GROUPING.fullmatch, words(column)))


def is_shops(column: Column) -> bool:
    """Whether the name is that of a shop's reply. A bare "response" may be the reviewer's own."""
    rest = (word for word in words(column) if not re.fullmatch("answers?|responses?", word))
    return "reply" in ideas(column) and "reply" in ideas(" ".join(rest))


@lru_cache(maxsize=4096)
def ideas(column: Column) -> frozenset[str]:
    """The ideas in a name, with "unknown" if some of it is not understood."""
    name = " ".join(words(column))
    matches = [(m.span(), idea) for idea, pattern in _PATTERNS for m in pattern.finditer(name)]
    found, rest = set(), name
    for (start, end), idea in sorted(matches, key=lambda match: match[0][0] - match[0][1]):
        if rest[start:end] == name[start:end]:
            found.add(idea)
            rest = rest[:start] + "_" * (end - start) + rest[end:]
    if re.search(r"[^\W_]{3}", rest):  # shorter leftovers are endings and joints
        found.add("unknown")
    if "?" in str(column):  # "How did our staff do?" is put to the reviewer, and is no reply
        found.discard("reply")
    if "model" in name.split() and found & {"rating", "verdict"}:
        found.add("predicted")
    return frozenset(found - {"filler"})
