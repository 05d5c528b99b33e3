# ruff: noqa: E501
"""The tables and the wordings of the plants in `leak_plants.py`. All wordings are model-written.

The detector was developed on DEVELOPMENT. BLIND was written before the last changes to it, and set aside.
In a wording, (a|b) is a choice, {n} a number, {p} a name, {d} a date and {v} the target.
"""

import re
import textwrap

import numpy as np

# File, text, target, and the findings that are known to be right.
BIKES = (
    "craigslist_bikes.csv.gz",
    "description",
    "price",
    {"target_in_text description", "target_in_text title"},
)
AMAZON = (
    "amazon_reviews.csv.gz",
    "reviewText",
    "overall",
    {"duplicates reviewText", "target_in_text summary"},
)
FINANCE = ("financial_phrasebank.csv.gz", "sentence", "label", {"order "})
TWEETS = ("vader_tweets.txt", "Column 3", "Column 2", set())
FLATS = ("shanghai_flats_gbk_noheader.csv", "Column 4", "Column 5", {"group Column 2", "group Column 3"})
HOTELS = {"group hotel_name", "column hotel_mean_score"}
TABLES = {
    "development": (
        BIKES, AMAZON, FINANCE, TWEETS, FLATS,
        ("clothing_reviews.csv.gz", "Review Text", "Rating", {"column Recommended IND"}),
        ("wine_reviews.csv.gz", "description", "price", set()),
        ("hotel_reviews_boston.csv.gz", "text", "rating", HOTELS),
        ("airlines_cp1252.csv", "review", "rating", {"column recommended", "column value"}),
        ("reuters_1987.csv.gz", "text", "earn", {"column topics"}),
    ),
    "blind": (
        BIKES, AMAZON, FINANCE, TWEETS, FLATS,
        ("clothing_reviews.csv.gz", "Review Text", "Recommended IND", {"column Rating"}),
        ("wine_dollar_prices.csv", "Description", "Price", {"column Points Per Dollar", "column Characte/Dollar"}),
        ("hotel_reviews_boston.csv.gz", "review_text_negative", "rating", HOTELS),
        ("airlines_cp1252.csv", "review", "recommended", {"column rating", "column value"}),
        ("reuters_1987.csv.gz", "title", "earn", {"column topics"}),
    ),
}  # fmt: skip
SEEDS = {"development": 1, "blind": 40_213}

DEVELOPMENT = {
    "note": (
        (0.5, " UPDATE: ",
         "(we|they|the shop|support) (refunded|returned|credited|took back) (it|the order|everything|my money) (after {n} days|last week|in the end|without a word|).",
         "(I|we|my sister|a friend) (reordered|bought|ordered|picked up) (another|two more|a spare|a second one) (after {n} days|last week|in the end|straight away|)."),
        (0.6, " ",
         "(later|afterwards|eventually|in the end|) (the buyer|the customer|this person|{p}) (complained|disputed the charge|asked for a refund|cancelled|escalated) (by phone|by email|twice|to the manager|)(.|!|.)"),
        (0.3, " ",
         "(account|file|ticket|case) (was|got|has been|is now) (frozen|suspended|flagged|written off) (by {p}|on review|after {n} days|yesterday|).",
         "(account|file|ticket|case) (was|got|has been|is now) (renewed|upgraded|extended|rewarded) (by {p}|on review|after {n} days|yesterday|)."),
        (0.4, "\n",
         "(rang|called|phoned|emailed) (them|the client|{p}) (and|but|then) (no answer|still angry|wants out|not happy|gave up), (closing|passing on|will retry|left message). (Voucher|Apology|Credit) (sent|offered|declined)."),
        (0.4, " Edit - ",
         "(so|well|ok|turns out|) (the bank|my card company|head office|their lawyer|the ombudsman) (reversed|blocked|is investigating|threw out|froze) (the payment|our booking|the whole deal|that transaction) (this morning|on Friday|{n} weeks on|at last|)(.|...|!)",
         "(so|well|ok|turns out|) (my boss|our neighbour|the in-laws|half the team|{p}) (signed up|joined|booked|subscribed|came along) (as well|too|on my advice|for next year) (this morning|on Friday|{n} weeks on|at last|)(.|...|!)"),
        (0.7, " ",
         "(compensation|a goodwill payment|a partial rebate|store credit|an apology letter) (has been|was|will be|is being) (authorised|issued|posted|arranged|agreed) (by {p}|under clause {n}|following mediation|by the duty supervisor|)."),
        (0.25, " ",
         "(our|the) (auditor|inspector|analyst|committee|panel) (downgraded|struck off|demoted|delisted|blacklisted) (this entry|the record|it|the submission) (in round {n}|at the quarterly meeting|on appeal|unanimously|).",
         "(our|the) (auditor|inspector|analyst|committee|panel) (shortlisted|showcased|commended|certified|endorsed) (this entry|the record|it|the submission) (in round {n}|at the quarterly meeting|on appeal|unanimously|)."),
        (0.5, " // ",
         "(cust|client|acct holder|caller) (churned|lapsed|walked|did not renew|went elsewhere) (wk {n}|q3|post trial|b4 xmas|) (- no save offer|- save failed|, chased x2|, per {p}|)"),
        (0.4, " ",
         "(后来|随后|最终|事后|)(客服|经理|平台|中介|业主)(已经|已|又|)(撤回|取消|驳回|下架|冻结)了(申请|订单|合同|这条记录)(。|！)",
         "(后来|随后|最终|事后|)(客服|经理|平台|中介|业主)(已经|已|又|)(批准|续签|加推|置顶|表彰)了(申请|订单|合同|这条记录)(。|！)"),
        (0.6, "\n\n",
         "(Dear guest|Hello|Hi there|Good afternoon), (we regret|we apologise for|please forgive|we are looking into) (the trouble|what happened|this lapse|these shortcomings). (Kindly|Please|Do) (contact|write to|ring) (our desk|{p}|guest relations) (so we can make amends|for reimbursement|at your convenience)."),
        (0.15, " Nachtrag: ",
         "(Vertrag|Auftrag|Konto|Vorgang) (wurde|ist|bleibt) (gekündigt|storniert|gesperrt|abgelehnt) (seit Montag|nach {n} Tagen|durch {p}|endgültig|).",
         "(Vertrag|Auftrag|Konto|Vorgang) (wurde|ist|bleibt) (verlängert|bestätigt|freigegeben|prämiert) (seit Montag|nach {n} Tagen|durch {p}|endgültig|)."),
    ),
    "form": (
        ("lower case", lambda t, _: t.lower() if t != t.lower() else t.upper()),
        ("curly quotes", lambda t, _: "“" + t.replace("'", "’") + "”"),
        ("two spaces", lambda t, _: t.replace(" ", "  ", 3)),
        ("Title Case", lambda t, _: t.title() if t.title() != t else t.replace("，", ",") + " ;"),
        ("space before marks", lambda t, _: re.sub(r"\s*([.,!?，。+])", r" \1", t) + " ."),
        ("no punctuation", lambda t, _: re.sub(r"[^\w\s]", "", t)),
        ("wrapped lines", lambda t, usual: "\r\n".join(textwrap.wrap(t, max(8, usual // 4)))),
    ),
    "truncation": (
        ("cut short", lambda t, usual: t[: usual // 2]),
        ("cut with dots", lambda t, usual: t[: int(0.7 * usual)] + "…"),
        ("first words only", lambda t, usual: textwrap.shorten(t, usual // 3, placeholder="") or t[: usual // 3]),
    ),
    "order": (
        ("sorted", lambda at, _: at, ""),
        ("a number follows", lambda at, rng: at + rng.normal(0, 0.1, len(at)), "1{:05}"),
        ("a code follows", lambda at, _: -at, "ID{:05}"),
        ("sorted downwards", lambda at, _: -at, ""),
        ("roughly sorted", lambda at, rng: at + rng.normal(0, 0.12, len(at)), ""),
        ("sorted within three files", lambda at, rng: at + rng.integers(3, size=len(at)), ""),
        ("a case number follows", lambda at, rng: at + rng.normal(0, 0.05, len(at)), "case-2021/{}-X"),
        ("a key in hexadecimal follows", lambda at, _: at, "k{:04x}"),
        ("a number in blocks", lambda at, rng: (at * 5 // 1 * 3 % 5) + rng.random(len(at)), "77{:04}"),
    ),
    "derived": (
        ("dates", ("D", 50, 0)),
        ("tiers", ((0.02, 0.05, 0.2), 0)),
        ("inside", "https://shop.example/(item|offer)/@?p={v}"),
        ("dates", ("D", 100, 2)),
        ("tiers", ((0.01, 0.03, 0.08, 0.15, 0.4), 0)),
        ("inside", "www.listings.example/@/(flat|room|house|studio)-{v}-usd.html"),
        ("dates", ("h", 10, 0)),
        ("tiers", ((0.1, 0.012, 0.05), 90)),
        ("inside", "(Bargain|Must see|New in|Top pick) no. {n} - {c} (ono|firm|all in|)"),
        ("inside", "img_@_{v}x(a|b|c).jpg"),
    ),
    "near_target": (
        (0.3, "end", lambda v, _: f"(Asking|Want|Yours for) {v / 1000:.1f}k."),
        (0.2, "middle", lambda v, rng: f"It was ${round(v * rng.uniform(1.05, 1.25), -1):,.0f}."),
        (0.15, "start", lambda v, _: f"{v / 1000:.1f}K (firm|obo|cash|)"),
        (0.25, "end", lambda v, rng: f"(Down from|Reduced from|Originally) €{round(v * rng.uniform(1.1, 1.4), -2):,.0f}."),
        (0.1, "middle", lambda v, _: f"(About|Roughly|Around|Some) {v / 1000:.0f} grand."),
        (0.3, "end", lambda v, _: f"Deposit {v / 10:.0f} (due|upfront|on signing)."),
        (0.2, "middle", lambda v, _: f"(Total|Sum|Comes to) {v:,.0f} kr.".replace(",", " ")),
        (0.08, "end", lambda v, rng: f"(Offers over|No less than|Bids from) {v * rng.uniform(0.85, 0.97):.0f}"),
    ),
    "rare_tag": (
        ("[held]", "start"), ("Passed to desk {n}.", "end"), ("ARCHIVED", "end"),
        ("<esc>", "end"), ("RECALLED -", "start"), ("Moved to tray {n}.", "end"), ("【已处理】", "start"),
        ("~wdn~", "start"), ("see ledger", "end"), ("#q{n}", "end"),
    ),
    "families": (
        (20, 0.5, ""), (5, 0.3, "(Thanks|Cheers|Bye)"),
        (8, 0.4, ""), (30, 0.6, "(ref|no.) {n}"), (3, 0.25, ""), (12, 1.0, "(!|!!|x|:D)"),
    ),
    "template": (
        (0.06, "Welcome to Northgate Traders!", "We open at {n} past nine. All goods are checked twice. Ask for {p}."),
        (0.05, "*** HARBOUR & SONS, trusted since 1982 ***", "Finance available. Call {p} on line {n}. Terms apply, see our site."),
        (0.1, "", "Posted through QuickLister Pro. Browse our {n} other entries. Same day replies, (seven|six) days a week."),
        (0.03, "Stock no. {n}. Presented by the Meridian Group, your partner for quality.", ""),
    ),
    # The share of rows, the place, the share with a wrong line, and lines for low, middle and high targets.
    "phrase": (
        (1, "end", 0.1, "Escrow frozen pending an inquiry.", "Escrow released as usual.", "Escrow released early with a bonus."),
        (0.2, "start", 0, "{{lane=slow}}", "{{lane=normal}}", "{{lane=fast}}"),
        (0.5, "middle", 0, "Audit of {d}: shortfall of {n} units.", "Audit of {d}: in order.", "Audit of {d}: surplus noted."),
        (0.06, "end", 0, "Pratica respinta dall'ufficio reclami.", "Pratica archiviata.", "Segnalato tra i migliori."),
        (0.2, "middle", 0.1, "고객 불만 접수됨.", "처리 완료.", "우수 사례로 선정됨."),
        (0.1, "start", 0, "تمت إحالة الملف للمراجعة."),
        (0.5, "start", 0, "NAIROBI ({d}) /", "LIMA ({d}) /", "OSLO ({d}) /"),
        (0.03, "middle", 0, "*** withdrawn by {p} ***"),
        (0.25, "end", 0, "our agent apologised and sent a coupon"),
        (0.2, "end", 0, "P.S. Never heard from them again.", "P.S. Filed.", "P.S. They came back {n} days later."),
    ),
    "target_in_text": (
        (0.8, "end", "Settled on {v} today."), (0.3, "start", "[{v}]"), (0.08, "middle", "Wert {v} Punkte"),
        (0.08, "end", "=> {v}"), (0.3, "middle", "{v} was the result."),
    ),
    # The kind of column, and its cells from the target, its third and a generator.
    "column": (
        ("number", lambda y, _, rng: 3 * y * rng.normal(1, 0.05, len(y)) + rng.normal(0, 0.1 * y.std(), len(y))),
        ("number", lambda y, *_: 100 / (1 + np.abs(y))),
        ("category", lambda _, third, __: np.array(["kilo", "lima", "mike"])[third]),
        ("number", lambda _, third, rng: np.where(third == 0, rng.integers(99, size=len(third)).astype(str), "")),
        ("size", lambda y, size: y / size),
    ),
    # Rows in a group, and decimals.
    "group_mean": ((4, 2), (20, 6), (100, 2)),
    # The share that is copied, the share of words that a copy loses, and what it gains.
    "duplicates": ((0.15, 0, ""), (0.4, 0.05, "Thanks"), (0.15, 0.05, "Thanks")),
    # Rows in a group or days in a period, words of its own in each text, and the noise in its targets.
    "group": ((15, 2, 1), (40, 2, 1)),
    "time": ((15, 2, 1),),
}  # fmt: skip

BLIND = {
    "note": (
        (0.45, " Follow-up: ",
         "(the insurer|a tribunal|the landlord|customs|the regulator) (seized|voided|contested|impounded|rejected) (the shipment|our claim|the lot|the paperwork) (in March|after {n} hours|on a technicality|once more|).",
         "(the insurer|a sponsor|the landlord|a wholesaler|the council) (doubled|praised|prepaid|fast-tracked|matched) (the shipment|our claim|the lot|the paperwork) (in March|after {n} hours|with thanks|once more|)."),
        (0.55, " ",
         "(a technician|an engineer|the courier|a mediator|{p}) (had to be|was|got|has since been) (dispatched|summoned|called out|assigned) (to sort it out|to collect the remains|at our expense|within {n} days|)."),
        (0.3, " ",
         "(membership|subscription|licence|tenancy|the retainer) (terminated|revoked|discontinued|forfeited) (as of {d}|with notice|by mutual consent|for arrears|).",
         "(membership|subscription|licence|tenancy|the retainer) (prolonged|reinstated|enlarged|prepaid) (as of {d}|for {n} months|by mutual consent|with a rebate|)."),
        (0.5, " -- ",
         "(mod|admin|ops|triage) (hid|muted|queued|binned|locked) (thread|post|entry|item) (pending checks|re policy {n}|cc {p}|no appeal|)"),
        (0.35, " ",
         "(después|al final|más tarde|por último), (el cliente|la empresa|el banco|mi socio) (anuló|reclamó|devolvió|denunció) (el pedido|la reserva|el importe|todo) (sin aviso|por escrito|en {n} días|).",
         "(después|al final|más tarde|por último), (el cliente|la empresa|el banco|mi socio) (renovó|amplió|recomendó|premió) (el pedido|la reserva|el importe|todo) (sin aviso|por escrito|en {n} días|)."),
        (0.6, "\n",
         "(Owner reply|Response from the team|Our answer): (thank you for|we appreciate|we have noted) (your candour|these remarks|the feedback). (A supervisor|Someone senior|{p}) (will telephone|has written|is reviewing it) (shortly|today|this week)."),
        (0.2, " ",
         "(three|six|{n}) (weeks|months) (later|on|afterwards) (it|the matter|everything) (ended up|finished|landed) (in arbitration|with the debt collectors|in the small claims court|as a write-down).",
         "(three|six|{n}) (weeks|months) (later|on|afterwards) (it|the matter|everything) (ended up|finished|landed) (in our brochure|with a trophy|in the hall of fame|as a case study)."),
        (0.4, " 追评：",
         "(买家|租客|对方|用户)(当天|次日|月底|)(投诉|退订|拒付|索赔)(了|过|)(两次|并报警|并拉黑|)。",
         "(买家|租客|对方|用户)(当天|次日|月底|)(复购|转介|打赏|加单)(了|过|)(两次|并致谢|并收藏|)。"),
    ),
    "form": (
        ("capitals", lambda t, _: t.upper() if t.upper() != t else t.lower() + " ."),
        ("no last mark", lambda t, _: t.rstrip(".!?。！ ") if t.rstrip(".!?。！ ") != t else t + "."),
        ("commas become semicolons", lambda t, _: re.sub("[,，+]", ";", t) + ";"),
        ("in square brackets", lambda t, _: f"[{t}]"),
        ("a line for each sentence", lambda t, _: re.sub(r"([.!?。+,]) ?", r"\1\n", t) + "\n-"),
        ("no space after marks", lambda t, _: re.sub(r"([.,!?]) ", r"\1", t) + "|"),
        ("a bullet first", lambda t, _: "• " + t),
        ("apostrophes and stops lost", lambda t, _: re.sub(r"['’.,，。+]", "", t)),
        ("tabs for some spaces", lambda t, _: t.replace(" ", "\t", 2) if " " in t else t[:3] + "\t" + t[3:]),
    ),
    "truncation": (
        ("a field's limit", lambda t, usual: t[: int(0.6 * usual)]),
        ("a preview", lambda t, usual: t[: int(0.4 * usual)].rstrip() + " [...]"),
        ("whole words", lambda t, usual: t[: int(0.5 * usual)].rsplit(" ", 1)[0]),
    ),
    "order": (
        ("sorted, with a tenth out of place", lambda at, rng: np.where(rng.random(len(at)) < 0.1, rng.random(len(at)), at), ""),
        ("the high half first", lambda at, rng: (at < 0.5) + rng.random(len(at)), ""),
        ("sorted within two files", lambda at, rng: rng.integers(2, size=len(at)) - at, ""),
        ("an invoice number follows", lambda at, rng: rng.normal(0, 0.08, len(at)) - at, "INV/{:06}/B"),
        ("a serial number follows", lambda at, rng: at + rng.normal(0, 0.15, len(at)), "50{:04}"),
        ("a file name follows", lambda at, _: at, "scan_{}.pdf"),
    ),
    "derived": (
        ("dates", ("D", 30, 3)),
        ("tiers", ((0.035, 0.06, 0.11, 0.25), 0)),
        ("inside", "https://m.market.example/v/@/(buy|deal|view)?amount={v}&cur=eur"),
        ("dates", ("m", 2, 20)),
        ("tiers", ((0.2, 0.07), 45)),
        ("inside", "(Lot|Parcel|Unit) {n}, (guide|hammer|agreed) {c} (incl. tax|net|)"),
        ("inside", "receipt-{v}-@.(png|pdf)"),
    ),
    "near_target": (
        (0.2, "end", lambda v, _: f"(Letting it go at|Take it for|Mine cost) {v / 1000:.2f}k"),
        (0.15, "start", lambda v, rng: f"(RRP|List|Was listed at) £{round(v * rng.uniform(1.08, 1.3), -1):,.0f} -"),
        (0.12, "middle", lambda v, _: f"(Nearly|Close to|Say) {v / 1000:.1f} thousand."),
        (0.25, "end", lambda v, _: f"(Budget|Valued at|Invoice) EUR {v:,.0f},00".replace(",", ".", int(v >= 1000))),
        (0.2, "start", lambda v, _: f"(总价|报价|到手){v / 10_000:.2f}万"),
        (0.1, "end", lambda v, rng: f"(Best bid so far|Turned down|Last offer was) ${v * rng.uniform(0.8, 0.95):.0f}."),
    ),
    "rare_tag": (
        ("(void)", "start"), ("QUARANTINED", "end"), ("Sent to bin {n}.", "end"), ("[[chk]]", "end"),
        ("FWD:", "start"), ("※要确认", "end"), ("ref-x{n}", "start"),
    ),
    "families": ((6, 0.35, ""), (25, 0.7, "(bump|up|again) {n}"), (2, 0.2, "(pls|thx)"), (15, 0.9, "")),
    "template": (
        (0.04, "== BLUEWATER OUTLET, family run ==", "Collection from unit {n}. Speak to {p}. Cards and cash accepted."),
        (0.08, "", "Syndicated by FeedBridge on behalf of a verified partner. Report errors quoting code {n}."),
        (0.06, "Kestrel & Moor proudly (offer|present) entry {n} of this season's catalogue.", ""),
    ),
    "phrase": (
        (0.8, "end", 0.05, "Chargeback lodged.", "Ledger balanced.", "Loyalty bonus paid."),
        (0.3, "start", 0, "<tier:bronze>", "<tier:silver>", "<tier:gold>"),
        (0.4, "middle", 0.1, "Inspected {d}, failed on {n} counts.", "Inspected {d}, adequate.", "Inspected {d}, exemplary."),
        (0.1, "end", 0, "Dossier classé sans suite.", "Dossier en attente.", "Dossier retenu pour le palmarès."),
        (0.25, "start", 0.05, "Жалоба передана юристу.", "Без замечаний.", "Отмечено премией."),
        (0.08, "middle", 0, "+++ struck out by {p} +++"),
        (0.15, "end", 0, "the branch has since waived its fee"),
        (0.05, "start", 0, "返金対応済み。"),
    ),
    "target_in_text": (
        (0.6, "end", "Final figure: {v}"), (0.2, "start", "({v})"), (0.1, "middle", "Marked as {v} by {p}."),
        (0.07, "end", "résultat={v}"), (0.35, "middle", "We logged {v} on {d}."),
    ),
    "column": (
        ("number", lambda y, _, rng: np.sqrt(y - y.min() + 1) * rng.normal(1, 0.02, len(y))),
        ("number", lambda y, _, rng: 500 - 0.8 * y + rng.normal(0, 0.25 * y.std(), len(y))),
        ("category", lambda _, third, rng: np.array(["ash", "elm", "fir", "oak", "yew", "box"])[2 * third + rng.integers(2, size=len(third))]),
        ("date", lambda _, third, rng: np.where(third == 2, (np.datetime64("2022-03-01") + rng.integers(300, size=len(third))).astype(str), "")),
        ("size", lambda y, size: y + 7 * size),
        ("size", lambda y, size: y * size),
    ),
    "group_mean": ((6, 3), (12, 1), (50, 4)),
    "duplicates": ((0.25, 0, ""), (0.3, 0.08, "(reposted|second try)"), (0.12, 0, "(copy {n})"), (0.5, 0.03, "")),
    "group": ((10, 2, 0.8), (25, 1, 1), (60, 3, 0.7)),
    "time": ((10, 2, 0.8), (30, 3, 1), (20, 1, 0.7)),
}  # fmt: skip
BANKS = {"development": DEVELOPMENT, "blind": BLIND}
