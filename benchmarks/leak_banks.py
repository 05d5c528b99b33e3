# ruff: noqa: E501
"""The tables and the wordings of the plants in `leak_plants.py`. All wordings are model-written.

The detector was developed on DEVELOPMENT. BLIND was written before the last changes to it, and set aside.
In a wording, (a|b) is a choice, {n} a number, {p} a name, {d} a date and {v} the target.
"""

import re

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
        ("clothing_reviews.csv.gz", "Review Text", "Recommended IND", {"column Rating"}),
        ("wine_dollar_prices.csv", "Description", "Price", {"column Points Per Dollar", "column Characte/Dollar"}),
        ("hotel_reviews_boston.csv.gz", "review_text_negative", "rating", HOTELS),
        ("airlines_cp1252.csv", "review", "recommended", {"column rating", "column value"}),
        ("reuters_1987.csv.gz", "title", "earn", {"column topics"}),
    ),
    "blind": (
        ("craigslist_bikes.csv.gz", "title", *BIKES[2:]), AMAZON, FINANCE, TWEETS, FLATS,
        ("clothing_reviews.csv.gz", "Title", "Rating", {"column Recommended IND"}),
        ("wine_reviews.csv.gz", "description", "points", set()),
        ("hotel_reviews_boston.csv.gz", "review_text_positive", "rating", HOTELS),
        ("airlines_cp1252.csv", "review", "value", {"column rating", "column recommended"}),
        ("reuters_1987.csv.gz", "title", "trade", {"column topics"}),
    ),
}  # fmt: skip
SEEDS = {"development": 40_213, "blind": 77_051}

DEVELOPMENT = {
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
    # The share of rows, the place, the share with a wrong line, and lines for low, middle and high targets.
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
    # The kind of column, and its cells from the target, its third and a generator.
    "column": (
        ("number", lambda y, _, rng: np.sqrt(y - y.min() + 1) * rng.normal(1, 0.02, len(y))),
        ("number", lambda y, _, rng: 500 - 0.8 * y + rng.normal(0, 0.25 * y.std(), len(y))),
        ("category", lambda _, third, rng: np.array(["ash", "elm", "fir", "oak", "yew", "box"])[2 * third + rng.integers(2, size=len(third))]),
        ("date", lambda _, third, rng: np.where(third == 2, (np.datetime64("2022-03-01") + rng.integers(300, size=len(third))).astype(str), "")),
        ("size", lambda y, size: y + 7 * size),
        ("size", lambda y, size: y * size),
    ),
    # Rows in a group, and decimals.
    "group_mean": ((6, 3), (12, 1), (50, 4)),
    # The share that is copied, the share of words that a copy loses, and what it gains.
    "duplicates": ((0.25, 0, ""), (0.3, 0.08, "(reposted|second try)"), (0.12, 0, "(copy {n})"), (0.5, 0.03, "")),
    # Rows in a group or days in a period, words of its own in each text, and the noise in its targets.
    "group": ((10, 2, 0.8), (25, 1, 1), (60, 3, 0.7)),
    "time": ((10, 2, 0.8), (30, 3, 1), (20, 1, 0.7)),
}  # fmt: skip

BLIND = {
    "note": (
        (0.5, " Postscript: ",
         "(the warehouse|a bailiff|the franchise|our accountant|the airline) (confiscated|scrapped|queried|withheld|recalled) (the deposit|both parcels|the voucher|our booking) (in June|after {n} reminders|without notice|yet again|).",
         "(the warehouse|a magazine|the franchise|our accountant|a collector) (featured|topped up|applauded|reserved|tripled) (the deposit|both parcels|the voucher|our booking) (in June|after {n} minutes|with pleasure|yet again|)."),
        (0.6, " ",
         "(a locksmith|the solicitor|an assessor|a debt agency|{p}) (was hired|got involved|took over|stepped in) (to recover the balance|to settle the quarrel|at great cost|inside {n} weeks|)."),
        (0.35, " ",
         "(warranty|permit|mandate|standing order|the franchise) (annulled|rescinded|halted|lapsed) (effective {d}|by decree|at their request|for misuse|).",
         "(warranty|permit|mandate|standing order|the franchise) (ratified|widened|rolled over|upheld) (effective {d}|for {n} terms|at their request|with honours|)."),
        (0.45, " >> ",
         "(qa|billing|tier two|night shift) (bounced|parked|voided|reopened|reassigned) (tkt|req|job|docket) (awaiting docs|sla {n}|fyi {p}|no eta|)"),
        (0.3, " ",
         "(poi|alla fine|in seguito|il giorno dopo), (il cliente|la ditta|la banca|mio cugino) (ha disdetto|ha contestato|ha restituito|ha bloccato) (la fattura|il contratto|la merce|tutto) (senza motivo|per posta|entro {n} giorni|).",
         "(poi|alla fine|in seguito|il giorno dopo), (il cliente|la ditta|la banca|mio cugino) (ha rinnovato|ha elogiato|ha raddoppiato|ha consigliato) (la fattura|il contratto|la merce|tutto) (senza motivo|per posta|entro {n} giorni|)."),
        (0.55, "\n",
         "(Manager's comment|From customer care|Seller responds): (we are saddened by|sincere apologies for|we take note of) (this episode|your disappointment|the mix-up). (Our director|A colleague|{p}) (will be in touch|has opened an inquiry|is arranging redress) (tomorrow|without delay|by Monday)."),
        (0.25, " ",
         "(by|before|around) (Easter|year end|week {n}) (the deal|the arrangement|the whole affair) (had collapsed|was unwound|went sour) (amid lawsuits|at a heavy loss|under new owners|for good).",
         "(by|before|around) (Easter|year end|week {n}) (the deal|the arrangement|the whole affair) (had flourished|was celebrated|paid off) (amid applause|at a tidy gain|under new owners|for good)."),
        (0.45, " 回访：",
         "(住户|顾客|甲方|会员)(上周|隔天|年底|)(退款|解约|起诉|差评)(了|过|)(三次|并搬走|并销户|)。",
         "(住户|顾客|甲方|会员)(上周|隔天|年底|)(续费|推荐|点赞|增购)(了|过|)(三次|并送礼|并升级|)。"),
    ),
    "form": (
        ("swapped case", lambda t, _: t.swapcase() if t.swapcase() != t else t + " ~"),
        ("two last marks", lambda t, _: t.rstrip(".。 ") + ".."),
        ("commas become slashes", lambda t, _: re.sub("[,，+]", " /", t) + " /"),
        ("in angle quotes", lambda t, _: f"«{t}»"),
        ("a dash first", lambda t, _: "- " + t),
        ("underscores for some spaces", lambda t, _: t.replace(" ", "_", 2) if " " in t else t[:2] + "_" + t[2:]),
        ("in straight quotes", lambda t, _: f'"{t}"'),
        ("a line break after the first word", lambda t, _: t.replace(" ", "\n", 1) if " " in t else t[:4] + "\n" + t[4:]),
        ("small letters and no commas", lambda t, _: re.sub("[,，+]", "", t.lower())),
    ),
    "truncation": (
        ("a narrow field", lambda t, usual: t[: int(0.55 * usual)]),
        ("a teaser", lambda t, usual: t[: int(0.45 * usual)].rstrip() + "..."),
        ("whole words", lambda t, usual: t[: int(0.65 * usual)].rsplit(" ", 1)[0]),
    ),
    "order": (
        ("sorted downwards, with a twelfth out of place", lambda at, rng: np.where(rng.random(len(at)) < 1 / 12, rng.random(len(at)), 1 - at), ""),
        ("in four bands", lambda at, rng: at * 4 // 1 + rng.random(len(at)), ""),
        ("sorted within four files", lambda at, rng: rng.integers(4, size=len(at)) + at, ""),
        ("a ticket number follows", lambda at, rng: at + rng.normal(0, 0.1, len(at)), "TK-{:05}"),
        ("an account number follows", lambda at, rng: rng.normal(0, 0.13, len(at)) - at, "83{:05}"),
        ("a page's name follows", lambda at, _: -at, "page{}.htm"),
    ),
    "derived": (
        ("dates", ("D", 40, 2)),
        ("tiers", ((0.015, 0.045, 0.09), 0)),
        ("inside", "https://ads.board.example/@/(show|print|share)?sum={v}&lang=en"),
        ("dates", ("h", 5, 12)),
        ("tiers", ((0.3, 0.12, 0.05, 0.02), 25)),
        ("inside", "(Item|Batch|Crate) {n}: (closed|cleared|went) at {c} (gross|cash|)"),
        ("inside", "bill_@_{v}.(txt|xml)"),
    ),
    "near_target": (
        (0.25, "end", lambda v, _: f"(Hoping for|Happy with|Priced at) {v / 1000:.1f}k"),
        (0.15, "start", lambda v, rng: f"(New price|Paid|Shop price) ${round(v * rng.uniform(1.1, 1.3), -1):,.0f} -"),
        (0.1, "middle", lambda v, _: f"(Just about|Maybe|Call it) {v / 1000:.2f} thousand."),
        (0.2, "end", lambda v, _: f"(Quote|Estimate|Charged) CHF {v:,.2f}"),
        (0.25, "start", lambda v, _: f"(售价|成交|一口价){v / 10_000:.2f}万"),
        (0.12, "end", lambda v, rng: f"(Reserve is|Refused|Dealer offered) €{v * rng.uniform(0.82, 0.96):.0f}."),
    ),
    "rare_tag": (
        ("(lapsed)", "start"), ("EMBARGOED", "end"), ("Filed in box {n}.", "end"), ("<<rvw>>", "end"),
        ("ATTN:", "start"), ("◆已归档", "end"), ("lot-z{n}", "start"),
    ),
    "families": ((10, 0.45, ""), (18, 0.6, "(repost|still here|take) {n}"), (4, 0.3, "(ta|ok)"), (24, 0.8, "")),
    "template": (
        (0.05, "## OAKFIELD DEPOT, open all year ##", "Viewing at gate {n}. Ring {p} first. Delivery can be arranged."),
        (0.07, "", "Imported by ListSync for a registered member. Quote reference {n} in all messages."),
        (0.04, "Larkin Brothers are (pleased|delighted) to bring you number {n} from our spring range.", ""),
    ),
    "phrase": (
        (0.9, "end", 0.08, "Claim referred to arbitration.", "Claim closed on schedule.", "Gratuity added by the payer."),
        (0.25, "start", 0, "[queue=red]", "[queue=amber]", "[queue=green]"),
        (0.45, "middle", 0.05, "Surveyed {d}, {n} defects logged.", "Surveyed {d}, tolerable.", "Surveyed {d}, spotless."),
        (0.12, "end", 0, "Processo arquivado sem acordo.", "Processo em análise.", "Processo indicado ao prémio."),
        (0.2, "start", 0.05, "Η υπόθεση απορρίφθηκε.", "Χωρίς σχόλια.", "Τιμήθηκε με βραβείο."),
        (0.06, "middle", 0, "=== overruled by {p} ==="),
        (0.18, "end", 0, "headquarters later reimbursed the postage"),
        (0.06, "start", 0, "환불 처리되었습니다."),
    ),
    "target_in_text": (
        (0.7, "end", "Outcome recorded: {v}"), (0.25, "start", "<{v}>"), (0.12, "middle", "Entered as {v} by {p}."),
        (0.08, "end", "uitkomst={v}"), (0.3, "middle", "It came to {v} on {d}."),
    ),
    "column": (
        ("number", lambda y, _, rng: np.log(y - y.min() + 2) * rng.normal(1, 0.02, len(y))),
        ("number", lambda y, _, rng: 40 + 2.5 * y + rng.normal(0, 0.7 * y.std(), len(y))),
        ("category", lambda _, third, rng: np.array(list("QWERTYUIO"))[3 * third + rng.integers(3, size=len(third))]),
        ("date", lambda _, third, rng: np.where(third == 0, (np.datetime64("2023-05-01") + rng.integers(200, size=len(third))).astype(str), "")),
        ("size", lambda y, size: 3 * size - y),
        ("size", lambda y, size: size / (1 + np.abs(y))),
    ),
    "group_mean": ((5, 2), (16, 3), (70, 2)),
    "duplicates": ((0.2, 0, ""), (0.35, 0.06, "(resubmitted|once more)"), (0.15, 0, "(version {n})"), (0.45, 0.04, "")),
    "group": ((12, 2, 0.9), (30, 1, 0.8), (50, 3, 0.8)),
    "time": ((12, 2, 0.9), (28, 3, 0.8), (18, 1, 0.8)),
}  # fmt: skip
BANKS = {"development": DEVELOPMENT, "blind": BLIND}
