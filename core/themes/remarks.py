"""Remarks that could be made of anything, so no theme is about them.

They are matched by meaning, and a multilingual encoder matches them in other languages too.
"""

BAD = (  # noqa: SIM905
    "very bad; worst; terrible experience; very disappointed; waste of time and money; "
    "not recommended; please fix this; please help; I would give zero stars; I hate it; "
    "so frustrating; never again; I wanted to love this; stay away; one star; not good; "
    "I regret buying this; I will not go back; it does not work; useless; fraud; fake; "
    "it is a scam; please solve my problem; there is a problem; do not buy it; do not download it; "
    "nothing special; worse than I expected; uninstalled it; they are cheaters; mediocre; so sad; "
    "my only complaint; worst app; bad app; I returned it; it sucks; absolutely ridiculous; "
    "not impressed; overrated; very annoying; there are better ones; the downside; poor; "
    "a big mistake; rubbish; trash; unfortunately"
).split("; ")
GOOD = (  # noqa: SIM905
    "thank you; very good; excellent; I love it; highly recommended; five stars; great experience; "
    "I will come back; very satisfied; the best; very useful; nice; best app; no problems so far; "
    "works well; perfect; very happy; amazing; we enjoyed it; wonderful; my favourite; good idea; "
    "lovely; super; superb; so far so good"
).split("; ")
# Without its article, "place" would take "location" for a remark too.
NEUTRAL = (  # noqa: SIM905
    "it is ok; I don't know why; I bought it a month ago; we went there last night; "
    "after a few days; two months ago; I just bought it; I have used it for a week; ten days; "
    "three weeks; for years; the reviews; I stayed here; app; product; a place; hotel; restaurant; "
    "company; phone; this device; application; average; decent; overall; the first time; "
    "many times; again and again; yesterday; at first; very much; they said; does anyone know; "
    "something else; I tried it; it looked like; always; they should; at night; it is fair; "
    "day; hours; kids; child; son; daughter; parents; wife; husband; it felt like; ten years old; "
    "time; a week; the weekend; our trip; a visit; the evening; today; everything; in general; "
    "absolutely; it keeps saying"
).split("; ")
