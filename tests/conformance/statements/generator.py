"""Fills the templates in, the same way on each run.

- `[a|b]` is one of the choices. A pipe operator is spelled `|>`, and is never within brackets.
- `{sales}` is a filter on that table, and `{s}` the same with the table's alias.
- `{day}` is a test that follows a column with such values, as in `s.day {day}`.
- `{:day}` is one such value, and `{'day}` the same as text.
- `{join}` is a join that keeps both sides' columns, and `{op}` a comparison.
"""

import re
from datetime import date, timedelta
from itertools import cycle, islice
from random import Random

DAYS = [date(2025, 1, 6) + timedelta(weeks=week) for week in range(12)]
# The form of a literal, and its values in rising order.
DOMAINS: dict[str, tuple[str, list[object]]] = {
    "id": ("{}", [*range(50, 2400, 70)]),
    "store_id": ("{}", [*range(16)]),
    "week": ("{}", [*range(12)]),
    "quantity": ("{}", [*range(2, 46)]),
    "amount": ("{}", [f"{whole}.50" for whole in range(20, 480, 20)]),
    "day": ("DATE '{}'", [*DAYS]),
    "time": ("TIMESTAMP '{}'", [f"{day} 10:30:00" for day in DAYS]),
    "month": ("'{}'", ["2025-01", "2025-02", "2025-03"]),
    "code": ("'{}'", [f"{number:02}" for number in range(16)]),
    "channel": ("'{}'", ["app", "phone", "shop", "web"]),
    "reason": ("'{}'", ["broken", "late", "unwanted", "wrong"]),
    "region": ("'{}'", ["east", "north", "south", "west"]),
}
# `@` stands for the table's alias.
FILTERS = {
    "sales": "[@id {id}|@store_id {store_id}|@day {day}|@day {day}|@sold_at {time}|@amount {amount}"
    "|@quantity {quantity}|@code {code}|@channel {channel}|@[day|quantity] IS NULL]",
    "refunds": "[@id {id}|@store_id {store_id}|@store_id {store_id}|@day {day}|@refunded_at {time}"
    "|@amount {amount}|@reason {reason}]",
    "stores": "[@store_id {store_id}|@region {region}|@region = {:region}|@parent_id {store_id}|@code {code}"
    "|@opened {day}|@area {amount}]",
    "calendar": "[@day {day}|@week {week}|@week {week}|@month = {:month}|@holiday IS NOT NULL]",
}
ALIASES = {"s": "sales", "r": "refunds", "t": "stores", "c": "calendar"}
WORDS = {"join": "[JOIN|JOIN|LEFT JOIN|RIGHT JOIN|FULL JOIN]", "op": "[=|<|<=|>|>=]"}
TESTS = ["= {0}", "= {1}", "< {1}", "<= {0}", "> {1}", ">= {2}", "BETWEEN {0} AND {1}", "IN ({0}, {1}, {2})"]
CHOICE = re.compile(r"\[([^\[\]]*)\]")
SLOT = re.compile(r"\{([:']?)(\w+)\}")


def fill(random: Random, template: str) -> str:
    def slot(match: re.Match[str]) -> str:
        mark, name = match.groups()
        if name in WORDS:
            return fill(random, WORDS[name])
        if name in ALIASES:
            return fill(random, FILTERS[ALIASES[name]].replace("@", f"{name}."))
        if name in FILTERS:
            return fill(random, FILTERS[name].replace("@", ""))
        form, values = DOMAINS[name]
        if mark:
            return (form if mark == ":" else "'{}'").format(random.choice(values))
        places = sorted(random.sample(range(len(values)), 3))
        return random.choice(TESTS).format(*(form.format(values[place]) for place in places))

    while CHOICE.search(template):
        template = CHOICE.sub(lambda match: random.choice(match[1].split("|")), template)
    return SLOT.sub(slot, template)


def draw(name: str, templates: list[str], count: int) -> dict[str, str]:
    """No template is used again until all have been."""
    random = Random(name)
    chosen = islice(cycle(random.sample(templates, len(templates))), count)
    return {f"{name}-{number}": fill(random, template) for number, template in enumerate(chosen, 1)}
