"""The catalogue's tables. A change here needs a migration, and a test fails until it has one.

An `id` is what users see; a `key` is a number for the program alone. Numbers come from the counters in `state`, so
that a segment can be written before the transaction that adds its photos, and none is ever used twice.

A class declares a table and is the type of its rows. Those are copies, to be read: every write is a statement of SQL.
"""

from collections.abc import Sequence
from secrets import token_bytes, token_hex
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Self

import sqlalchemy as sa
from sqlalchemy import Column, ColumnElement, Connection, ForeignKey, Index, MetaData, Table, false, func, select
from sqlalchemy.orm import DeclarativeBase, Mapped, Session, column_property, mapped_column

from sightmark.geo import Position
from sightmark.scheme_names import Measure, SchemeName

KEY = sa.BigInteger().with_variant(sa.Integer, "sqlite")  # there, an INTEGER has 64 bits and is the row's own id
Key = Annotated[int, mapped_column(KEY, autoincrement=False)]

metadata = MetaData(
    naming_convention={
        "pk": "pk_%(table_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "uq": "uq_%(table_name)s_%(column_0_N_name)s",
        "ix": "ix_%(table_name)s_%(column_0_N_name)s",
    }
)


class Row(DeclarativeBase):
    __table__: ClassVar[Table]
    metadata = metadata
    type_annotation_map: ClassVar = {str: sa.Text, float: sa.Double}

    @classmethod
    def where(
        cls,
        sql: Connection,
        *which: ColumnElement[bool],
        by: Sequence[ColumnElement[Any]] = (),
        limit: int | None = None,
    ) -> Sequence[Self]:
        """In order of `by`, or else oldest first."""
        order = by or cls.__table__.primary_key
        with Session(sql) as session:
            return session.scalars(select(cls).where(*which).order_by(*order).limit(limit)).all()


class Located:
    lat: Mapped[float | None]
    lon: Mapped[float | None]

    @property
    def position(self) -> Position | None:
        return position_of(self.lat, self.lon)


class StateRow(Row):
    __tablename__ = "state"  # one row
    id: Mapped[str] = mapped_column(primary_key=True)  # also kept in the storage, which thus knows its catalogue
    secret: Mapped[bytes]  # signs query ids
    last_serial: Mapped[Key]  # for cities, segments, generations and offers
    last_landmark: Mapped[Key]
    last_photo: Mapped[Key]
    model_id: Mapped[str | None]
    model_bytes: Mapped[int | None] = mapped_column(sa.BigInteger)
    model_ready: Mapped[bool]  # stored photos have their codes, so clients may use it


class CityRow(Located, Row):
    __tablename__ = "cities"
    key: Mapped[Key] = mapped_column(primary_key=True)
    id: Mapped[str]
    folded_id: Mapped[str] = mapped_column(unique=True)
    name: Mapped[str]
    search_text: Mapped[str]
    language: Mapped[str | None]  # of its landmarks' default text
    takes_offers: Mapped[bool] = mapped_column(server_default=false())
    centre_given: Mapped[bool] = mapped_column(default=False)
    radius_km: Mapped[float]
    imported: Mapped[dict[str, Any]] = mapped_column(sa.JSON, default=dict)  # the fields as the last import gave them
    landmarks: Mapped[int] = mapped_column(default=0)
    photos: Mapped[int] = mapped_column(default=0)
    vocabulary_id: Mapped[str]
    scheme: Mapped[SchemeName] = mapped_column(sa.Text)
    measure: Mapped[Measure] = mapped_column(sa.Text)
    links_file: Mapped[str | None]
    generation: Mapped[Key]  # of the last change to anything that a search sees
    edited: Mapped[Key] = mapped_column(default=0)  # the generation of the last change that calls for maintenance
    tended: Mapped[Key] = mapped_column(default=0)  # `edited`, as the last maintenance found it
    boost_due: Mapped[bool] = mapped_column(default=False)
    last_boost: Mapped[dict[str, Any] | None] = mapped_column(sa.JSON)  # its report, and the time when it ended
    model_id: Mapped[str | None] = column_property(select(StateRow.model_id).scalar_subquery())
    served_model_id: Mapped[str | None] = column_property(
        select(StateRow.model_id).where(StateRow.model_ready).scalar_subquery()
    )


class LandmarkRow(Located, Row):
    __tablename__ = "landmarks"
    __table_args__ = sa.UniqueConstraint("city", "id"), Index(None, "city", "generation")
    key: Mapped[Key] = mapped_column(primary_key=True)
    city: Mapped[Key] = mapped_column(ForeignKey("cities.key", ondelete="CASCADE"))
    id: Mapped[str]
    name: Mapped[str]
    search_text: Mapped[str]
    description: Mapped[str] = mapped_column(default="")
    names: Mapped[dict[str, str]] = mapped_column(sa.JSON, server_default="{}")  # translations, by language tag
    descriptions: Mapped[dict[str, str]] = mapped_column(sa.JSON, server_default="{}")
    chosen_cover: Mapped[Key | None]  # counts only while it is one of this landmark's photos, and not hidden
    link: Mapped[str | None]
    position_given: Mapped[bool] = mapped_column(default=False)
    witnesses: Mapped[int] = mapped_column(default=0)  # photos that agree on the position; 0 if it is disputed
    imported: Mapped[dict[str, Any]] = mapped_column(sa.JSON, default=dict)
    folder: Mapped[str | None]  # its folder's name, where that is not its id
    photos: Mapped[int] = mapped_column(default=0)
    generation: Mapped[Key]
    if TYPE_CHECKING:
        cover: Mapped[int | None]  # defined after the photos


class SegmentRow(Row):
    __tablename__ = "segments"
    key: Mapped[Key] = mapped_column(primary_key=True)
    city: Mapped[Key] = mapped_column(ForeignKey("cities.key", ondelete="CASCADE"), index=True)
    file: Mapped[str] = mapped_column(unique=True)
    size: Mapped[int]  # photos, the deleted ones too
    deleted: Mapped[int] = mapped_column(default=0)
    model_id: Mapped[str | None]
    uncoded: Mapped[int]
    generation: Mapped[Key]


class PhotoRow(Located, Row):
    __tablename__ = "photos"
    __table_args__ = Index(None, "city", "id"), Index(None, "city", "hidden"), Index(None, "landmark", "id")
    id: Mapped[Key] = mapped_column(primary_key=True)
    city: Mapped[Key] = mapped_column(ForeignKey("cities.key"))
    landmark: Mapped[Key | None] = mapped_column(ForeignKey("landmarks.key"))  # NULL for a background photo
    segment: Mapped[Key | None] = mapped_column(ForeignKey("segments.key"), index=True)  # NULL if it cannot be indexed
    digest: Mapped[str] = mapped_column(index=True, nullable=True)  # never NULL, though the first schema allows it
    name: Mapped[str] = mapped_column(default="")
    keypoints: Mapped[int]
    hidden: Mapped[bool] = mapped_column(server_default=false())  # searched, but not shown to visitors
    fingerprint: Mapped[bytes | None]  # NULL until it is needed, for what an earlier version stored
    landmark_id: Mapped[str | None] = column_property(select(LandmarkRow.id).filter_by(key=landmark).scalar_subquery())
    landmark_name: Mapped[str | None] = column_property(
        select(LandmarkRow.name).filter_by(key=landmark).scalar_subquery()
    )
    file: Mapped[str | None] = column_property(select(SegmentRow.file).filter_by(key=segment).scalar_subquery())


class RemovalRow(Row):
    __tablename__ = "removals"  # what the operator removed, so that a repeated import does not bring it back
    city: Mapped[Key] = mapped_column(ForeignKey("cities.key", ondelete="CASCADE"), primary_key=True)
    landmark_id: Mapped[str] = mapped_column(primary_key=True)  # empty for the background
    digest: Mapped[str] = mapped_column(primary_key=True, index=True)  # empty for the landmark itself
    fingerprint: Mapped[bytes | None]
    with_landmark: Mapped[bool] = mapped_column(server_default=false())  # and so comes back with it
    folder: Mapped[str | None]  # of the landmark itself, as in `landmarks`


_shown = (
    select(func.min(PhotoRow.id))
    .where(PhotoRow.landmark == LandmarkRow.key, ~PhotoRow.hidden)
    .correlate_except(PhotoRow)
)
LandmarkRow.cover = column_property(
    func.coalesce(_shown.where(PhotoRow.id == LandmarkRow.chosen_cover).scalar_subquery(), _shown.scalar_subquery())
)
state, cities, landmarks = StateRow.__table__, CityRow.__table__, LandmarkRow.__table__
segments, photos, removals = SegmentRow.__table__, PhotoRow.__table__, RemovalRow.__table__

word_lists = Table(
    "word_lists",
    metadata,
    Column("city", KEY, ForeignKey("cities.key", ondelete="CASCADE"), primary_key=True, autoincrement=False),
    Column("id", sa.Text, nullable=False),
    Column("data", sa.LargeBinary, nullable=False),
)

deletion_marks = Table(
    "deletion_marks",
    metadata,
    Column("segment", KEY, ForeignKey("segments.key", ondelete="CASCADE"), primary_key=True),
    Column("photo", KEY, primary_key=True),
)

garbage = Table("garbage", metadata, Column("file", sa.Text, primary_key=True))  # files that may have no user left

HAS_SIGNATURE = sa.text("dropped = 0")  # a partial index serves only statements that spell out its condition
queries = Table(
    "queries",
    metadata,
    Column("id", sa.Text, primary_key=True),
    Column("city", KEY, ForeignKey("cities.key", ondelete="CASCADE"), nullable=False),
    Column("time", sa.Double, nullable=False, index=True),
    Column("signature", sa.LargeBinary, nullable=False),
    Column("landmark_id", sa.Text),
    Column("confidence", sa.Double),
    Column("guess", sa.Text),  # the likeliest landmark, where none was named
    Column("guess_confidence", sa.Double),
    Column("rival", sa.Text),  # the next likeliest, where that was a fair guess too
    Column("lat", sa.Double),  # rounded to about a kilometre, and only within the city's reach
    Column("lon", sa.Double),
    Column("dropped", sa.Integer, nullable=False, server_default="0"),  # the signature's size, once it has been emptied
    Index(None, "city", "time"),
    Index("ix_queries_answers", "city", "landmark_id", "time", "guess", "guess_confidence", "rival"),  # covers tallies
    Index(
        "ix_queries_with_signature", "city", "time", "id", sqlite_where=HAS_SIGNATURE, postgresql_where=HAS_SIGNATURE
    ),
)

feedback = Table(  # apart from `queries`, because it can arrive before the server that answered has logged the query
    "feedback",
    metadata,
    Column("query", sa.Text, primary_key=True),
    Column("city", KEY, ForeignKey("cities.key", ondelete="CASCADE"), nullable=False, index=True),
    Column("time", sa.Double, nullable=False, index=True),  # of the query
    Column("correct", sa.Boolean, nullable=False),
    Column("landmark_id", sa.Text),
)

offers = Table(  # visitors' photos that wait for the operator. They are few and small, and so need no stored files
    "offers",
    metadata,
    Column("id", KEY, primary_key=True, autoincrement=False),
    Column("city", KEY, ForeignKey("cities.key", ondelete="CASCADE"), nullable=False),
    Column("query", sa.Text, nullable=False),
    Column("time", sa.Double, nullable=False),
    Column("name", sa.Text, nullable=False),
    Column("digest", sa.Text, nullable=False),
    Column("jpeg", sa.LargeBinary, nullable=False),
    sa.UniqueConstraint("city", "query"),
)


def create_tables(sql: Connection, revision: str) -> None:
    """An empty catalogue, marked as Alembic would mark it."""
    metadata.create_all(sql)
    counters = {"last_serial": 0, "last_landmark": 0, "last_photo": 0}
    sql.execute(state.insert().values(id=token_hex(16), secret=token_bytes(32), model_ready=False, **counters))
    version = Table("alembic_version", MetaData(), Column("version_num", sa.String(32), primary_key=True))
    version.create(sql)
    sql.execute(version.insert().values(version_num=revision))


def position_of(lat: float | None, lon: float | None) -> Position | None:
    return None if lat is None or lon is None else Position(lat, lon)


def position_columns(position: Position | None) -> dict[str, float | None]:
    return {"lat": position.lat, "lon": position.lon} if position else {"lat": None, "lon": None}
