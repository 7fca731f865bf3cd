import re

import pandas as pd
import phonenumbers
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from starlint.core.reviews.masking import (
    masked,
    masked_excerpt,
    masked_names,
    masked_texts,
    may_hold,
    places,
)

# What is to be masked stands between « and ».
PHONES = [
    "On «(415) 555-0134». 2 days late",
    "«+44 7700 900123» or «020 7946 0123»",
    "Call «555-0134»",
    "Useless. Ph-«9876500110»",
    "mob no-«9876500110»",
    "Ph«9876500110»",
    "Rahul-«9876500110»",
    "Phone #«4155550134»",
    "Call «9876500111»/«9876500112»",
    "«9876500111» «9876500112»",
    "«9876500111»-«9876500112»",
    "«9876500111»,«9876500112»",
    "«98765 00111» «98765 00112»",
    "«415-555-0134» «415-555-0135»",
    "«415 555 0134» «415 555 0135»",
    "«(415) 555-0134» «(415) 555-0135»",
    "«+1 415 555 0134» «+1 415 555 0135»",
    "«06 39 98 12 34» «06 39 98 12 35»",
    "I tried «415 555 0134» 3 times",
    "I tried «415-555-0134» 2nd time",
    "On 2024-01-15 «415 555 0134» rang out",
    "Awful, my order never came, «415-555-0103»",
    "I never got my order. «415-555-0103»",
    "Where is my order\n«9876500110»",
    "Just in case: «415-555-0134»",
    "call «9 8 7 6 5 0 0 1 1 0»",
    "Nul, «01 23 45 67 89»",
    "order not delivered «9876500110»",
    "Order 12345678 «415-555-0103»",
    "Reach me («415-555-0134») today",
    "«415-555-0134»x12",
    "«415 - 555 - 0134»",
    "«415/555-0134»",
    "«1-800-555-0199» is dead",
    "«415\xa0555\xa00134»",
    "«06\u202f39\u202f98\u202f12\u202f34»",
    "«415‑555‑0134»",
    "«415\u200b-555-\u200b0134»",
    "Tel:&nbsp;«415&nbsp;555&nbsp;0134»&nbsp;thanks",
    "«415&amp;nbsp;555&amp;nbsp;0134»",
    "«415&#45;555&ndash;0134» &amp; more",
    "«&#43;44&#160;20&#xA0;7946&#160;0123»",
    "<b>«415</b>-555-0134»<br>Bye",
    '<a href="tel:«+14155550134»">me</a>',
    "https://wa.me/«919876500110»",
    "電話は«０９０－１２３４－５６７８»です",
    "«０３ー１２３４ー５６７８»まで",
    "رقمي «٠٥٠١٢٣٤٥٦٧» شكرا",
    "«۰۹۱۲۳۴۵۶۷۸۹»",
    "मेरा नंबर «९८७६५००११०» है",
    "请打我的电话«138-0013-8000»联系我",
    "东西坏了«13800138000»快点",
    "โทร«0812345678»ได้เลย",
    "연락처는«010-1234-5678»입니다",
    "Nul. «06.12.34.56.19»",
    "Kaputt, «030/12345678»",
    "«+49 (0)30 12345678»",
    "«0044 20 7946 0123»",
    "Não chegou «(11) 96123-4567»",
    "Roto, «612 34 56 78»",
    "Llámame al «612345678»",
    "Ring på «20 12 34 56»",
    "Сломался, «8 (912) 345-67-89»",
    "Bozuk «0532 123 45 67»",
]
CARDS = [
    "Charged «4111 1111 1111 1111» 09/27",
    "card no-«5555555555554444»",
    "Billed to «4222222222222».",
    "«3056 930902 5904»",
    "«3782 822463 10005» was billed",
    "«2223 0048 1234 5675» twice",
    "Taken from «6212345678901234569» though",
    "Why was «6212 3456 7890 1234 569» charged",
    "«4111-1111-1111-1111» «5555-5555-5555-4444»",
    "«4111&nbsp;1111&nbsp;1111&nbsp;1111»",
    "«４１１１ １１１１ １１１１ １１１１»",
    "我的卡号«4532019876543215»被扣了两次钱",
    "My card «4111 1111 1111 1112», with a slip",
]
EMAILS = [
    "Mail «jo.x+a@mail.example.org».",
    "«jo [at] example [dot] com», ok",
    "«jo at hotmail dot com»",
    "«jo @gmail.com»",
    "«jo@gmail» please",
    "Write...«o'neil@example.ie»",
    "«josé@example.es»",
    "«jo&#64;example.org»",
    "«4155550134@example.org»",
    "东西坏了请发邮件到«li.wei@example.com»联系我",
    "メールは«ｊｏ＠ｅｘａｍｐｌｅ．ｊｐ»です",
    "ส่งมาที่«jo@example.co.th»ได้เลย",
]
OTHERS = [
    "Order 112-3456789-1234567, order #4155550134",
    "It was 402-3456789-1234567",
    "Orders 4155550134 and 4155550135",
    "I called about order no. 4155550134",
    "ORD-4155550134 and B004155550134",
    "订单号4111111111111111没有到",
    "Sipariş numaram 5321234567",
    "Tracking 4111111111111112, $1.000.000.000, bought @ 20.00",
    "It shows 9400 1000 0000 0532 0130 00",
    "The app shows 1751203348120, then 1751203348",
    "Failed with 48392017-5526-4317-b7ac-e1fd30c9aa52",
    "Found it at amazon.com, ISBN 978-0-306-40615-7",
    "Read 0-306-40615-2 or 9780306406157; ISBN 0306406152",
    "The box says 036000291452 and 4006381333931",
    "My phone's IMEI is 490154203237518",
    "Sizes 34 36 38 40 42, 2019-2020-2021, Hobbes (1588-1679), on 2024-01-15 10:30",
    "They come in 36 38 40 42 44 and 100 200 300",
    "I called on 01.02.2024 10:30, and called 05/06/2023 - 07/06/2023",
    "This phone cost 12.500.000, that phone 2 500 000, a phone for 1500000",
    "Rs. 2345678901 or 2345678901 €",
    "Since 10.0.19041.1234 on 192.168.100.200, at 40.7127753",
    "I am 36c/38-27-35/135, took 468/595/573 from 01/10/08-15/10/08, for 12,00000000000 years",
    "Call 0900-1700, or call 10.00-18.00. The phone has 128 256 512 GB",
    "Case no. 4155550134, ref. 4155550134",
    "1920x1080, 120 x 200 x 30, 34-26-36",
    "https://example.org/item/4155550134",
    "A polka dot dress, thanks @shop",
]
SPELLINGS = [
    (re.sub("[«»]", "", text), re.sub("«.*?»", f"[{what}]", text))
    for what, texts in (
        ("phone number", PHONES),
        ("card number", CARDS),
        ("e-mail address", EMAILS),
    )
    for text in texts
]


@pytest.mark.parametrize(("text", "expected"), SPELLINGS)
def test_personal_data_is_masked_and_the_words_around_it_stay(text, expected):
    assert masked(text) == expected
    assert masked_texts(pd.Series([text])).tolist() == [expected]


@pytest.mark.parametrize("text", OTHERS)
def test_other_numbers_stay(text):
    assert masked(text) == text


def test_every_country_s_numbers_are_found_as_it_writes_them():
    styles = phonenumbers.PhoneNumberFormat
    for region in sorted(phonenumbers.SUPPORTED_REGIONS):
        number = phonenumbers.example_number_for_type(region, phonenumbers.PhoneNumberType.MOBILE)
        for style in (styles.INTERNATIONAL, styles.NATIONAL) if number else ():
            typed = phonenumbers.format_number(number, style)
            digits = sum(map(str.isdigit, typed))
            if digits >= 8:
                lead = "Tel." if digits < 10 else "Broken."
                assert masked(f"{lead} {typed} thanks") == f"{lead} [phone number] thanks", typed


PIECES = ["a@b.co", "415", "555", "0134", "4111", "+1", "&nbsp;", "４", "\u200b", "电话", *" .-/(x"]


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES), min_size=5).map("".join))
def test_places_lie_in_order_within_the_text_and_pass_the_quick_test(text):
    found = places(text)
    edges = [0, *(edge for place in found for edge in place[:2]), len(text)]
    assert edges == sorted(edges)
    assert not found or may_hold(pd.Series([text])).all()


def test_cells_that_are_no_text_stay():
    cells = pd.Series(["jo@example.org", None, 4155550134], [1, 1, 2], object)
    assert masked_texts(cells).tolist() == ["[e-mail address]", None, 4155550134]


def test_masked_names_stay_apart():
    names = pd.Series(
        ["jo@example.org", "Kettle", "al@example.org", "jo@example.org", "+4930123456"]
    )
    one, two = "[e-mail address] #1", "[e-mail address] #2"
    assert masked_names(names).tolist() == [one, "Kettle", two, one, "[phone number]"]


def test_a_heading_tells_ids_from_phone_numbers():
    names = pd.Series(["4155550134", "jo@example.org"])
    assert masked_names(names, "store_id").tolist() == ["4155550134", "[e-mail address]"]
    assert masked_names(names, "buyer").tolist() == ["[phone number]", "[e-mail address]"]


@pytest.mark.parametrize(
    ("excerpt", "expected"),
    [
        ("555 0130 never answers", "[phone number] never answers"),
        ("Mail ann lee@example com", "Mail [e-mail address]"),
        ("Waited 30 days for 250 screws", "Waited 30 days for 250 screws"),
    ],
)
def test_what_is_left_of_personal_data_in_an_excerpt_is_masked(excerpt, expected):
    sources = ["(415) 555-0130 never answers", "Mail ann.lee@example.com or +49 30 12345678"]
    assert masked_excerpt(excerpt, sources) == expected
