"""Typed records, as they are stored and read back."""

import json
from collections.abc import Mapping
from typing import Annotated, Literal

import pytest

from orgos.files.stored import Codec, Instant, Key, MalformedError, Stored


class Stop(Stored):
    town: str


class Trip(Stored):
    origin: Annotated[str, Key("from")]
    by: Literal["rail", "road"] = "rail"
    leaves: Instant | None = None
    seats: int = 1
    price: float | None = None
    stops: tuple[Stop, ...] = ()
    returns: Mapping[str, Instant] = {}
    code: Annotated[int, Codec(load=lambda text: int(text, base=16), dump=hex)] | None = None
    extra: object = None


class Cruise(Trip):
    ship: str


def test_every_kind_of_field_has_its_stored_form_and_reads_back():
    trip = Trip(
        origin="Bern",
        by="road",
        leaves=1.5,
        price=2.5,
        stops=(Stop(town="Thun"),),
        returns={"cto": 60},
        code=255,
        extra={"any": ["json"]},
    )
    stored = json.loads(json.dumps(trip.dump()))
    assert stored == {
        "from": "Bern",
        "by": "road",
        "leaves": "1970-01-01T00:00:01.500+00:00",
        "price": 2.5,
        "stops": [{"town": "Thun"}],
        "returns": {"cto": "1970-01-01T00:01:00+00:00"},
        "code": "0xff",
        "extra": {"any": ["json"]},
    }
    assert Trip.load(stored) == trip


def test_just_what_was_given_is_stored_even_if_it_is_the_default():
    assert Trip(origin="", seats=1, price=None).dump() == {"from": "", "seats": 1}


def test_an_absent_or_null_key_reads_as_the_default_and_an_unknown_one_is_passed_over():
    trip = Trip.load({"from": "Bern", "seats": None, "price": 3, "later": True})
    assert (trip.by, trip.seats, trip.stops, trip.price) == ("rail", 1, (), 3)
    assert trip.dump() == {"from": "Bern", "price": 3}


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("from", None),
        ("from", 7),
        ("by", "air"),
        ("leaves", "soon"),
        ("leaves", 7),
        ("seats", "2"),
        ("price", "free"),
        ("stops", "Thun"),
        ("stops", [{}]),
        ("stops", ["Thun"]),
        ("returns", []),
        ("code", "xyz"),
    ],
)
def test_what_does_not_fit_is_malformed_and_names_its_key(key, value):
    with pytest.raises(MalformedError, match=key):
        Trip.load({"from": "Bern", key: value})


def test_a_subclass_has_its_parents_fields_and_leaves_the_parent_alone():
    stored = {"from": "Kiel", "ship": "Aurora"}
    assert Cruise.load(stored).dump() == stored
    assert Trip.load(stored).dump() == {"from": "Kiel"}


def test_replace_makes_a_copy():
    trip = Trip(origin="Bern")
    assert trip.replace(seats=2) == Trip(origin="Bern", seats=2)
    assert trip.seats == 1
