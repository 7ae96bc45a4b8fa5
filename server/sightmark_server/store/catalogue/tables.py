"""The catalogue's tables. A change here needs a migration, and a test fails until it has one.

An `id` is what users see; a `key` is a number for the program alone. Numbers come from the counters in `state`, so
that a segment can be written before the transaction that adds its photos, and none is ever used twice.
"""

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Double,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    UniqueConstraint,
    false,
)

metadata = MetaData(
    naming_convention={
        "pk": "pk_%(table_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "uq": "uq_%(table_name)s_%(column_0_N_name)s",
        "ix": "ix_%(table_name)s_%(column_0_N_name)s",
    }
)
Key = BigInteger().with_variant(Integer, "sqlite")  # there, an INTEGER has 64 bits and is the row's own id

state = Table(  # one row
    "state",
    metadata,
    Column("id", Text, primary_key=True),  # also kept in the storage, which thus knows its catalogue
    Column("secret", LargeBinary, nullable=False),  # signs query ids
    Column("last_serial", Key, nullable=False),  # for cities, segments and generations
    Column("last_landmark", Key, nullable=False),
    Column("last_photo", Key, nullable=False),
    Column("model_id", Text),
    Column("model_bytes", BigInteger),
    Column("model_ready", Boolean, nullable=False),  # stored photos have their codes, so clients may use it
)

cities = Table(
    "cities",
    metadata,
    Column("key", Key, primary_key=True, autoincrement=False),
    Column("id", Text, nullable=False),
    Column("folded_id", Text, nullable=False, unique=True),
    Column("name", Text, nullable=False),
    Column("search_text", Text, nullable=False),
    Column("lat", Double),
    Column("lon", Double),
    Column("centre_given", Boolean, nullable=False, default=False),
    Column("radius_km", Double, nullable=False),
    Column("imported", JSON, nullable=False, default=dict),  # the fields as the last import gave them
    Column("landmarks", Integer, nullable=False, default=0),
    Column("photos", Integer, nullable=False, default=0),
    Column("vocabulary_id", Text, nullable=False),
    Column("scheme", Text, nullable=False),
    Column("measure", Text, nullable=False),
    Column("links_file", Text),
    Column("generation", Key, nullable=False),  # of the last change to anything that a search sees
    Column("edited", Key, nullable=False, default=0),  # the generation of the last change that calls for upkeep
    Column("tended", Key, nullable=False, default=0),  # `edited`, as the last upkeep found it
    Column("boost_due", Boolean, nullable=False, default=False),
)

word_lists = Table(
    "word_lists",
    metadata,
    Column("city", Key, ForeignKey("cities.key", ondelete="CASCADE"), primary_key=True, autoincrement=False),
    Column("id", Text, nullable=False),
    Column("data", LargeBinary, nullable=False),
)

landmarks = Table(
    "landmarks",
    metadata,
    Column("key", Key, primary_key=True, autoincrement=False),
    Column("city", Key, ForeignKey("cities.key", ondelete="CASCADE"), nullable=False),
    Column("id", Text, nullable=False),
    Column("name", Text, nullable=False),
    Column("search_text", Text, nullable=False),
    Column("description", Text, nullable=False, default=""),
    Column("link", Text),
    Column("lat", Double),
    Column("lon", Double),
    Column("position_given", Boolean, nullable=False, default=False),
    Column("witnesses", Integer, nullable=False, default=0),  # photos that agree on the position; 0 if it is disputed
    Column("imported", JSON, nullable=False, default=dict),
    Column("folder", Text),  # its folder's name, where that is not its id
    Column("photos", Integer, nullable=False, default=0),
    Column("generation", Key, nullable=False),
    UniqueConstraint("city", "id"),
    Index(None, "city", "generation"),
)

segments = Table(
    "segments",
    metadata,
    Column("key", Key, primary_key=True, autoincrement=False),
    Column("city", Key, ForeignKey("cities.key", ondelete="CASCADE"), nullable=False, index=True),
    Column("file", Text, nullable=False, unique=True),
    Column("size", Integer, nullable=False),  # rows, the deleted ones too
    Column("deleted", Integer, nullable=False, default=0),
    Column("model_id", Text),
    Column("uncoded", Integer, nullable=False),
    Column("generation", Key, nullable=False),
)

deletion_marks = Table(
    "deletion_marks",
    metadata,
    Column("segment", Key, ForeignKey("segments.key", ondelete="CASCADE"), primary_key=True),
    Column("photo", Key, primary_key=True),
)

photos = Table(
    "photos",
    metadata,
    Column("id", Key, primary_key=True, autoincrement=False),
    Column("city", Key, ForeignKey("cities.key"), nullable=False),
    Column("landmark", Key, ForeignKey("landmarks.key")),  # NULL for a background photo
    Column("segment", Key, ForeignKey("segments.key"), index=True),  # NULL while its stored copy is unusable
    Column("digest", Text, index=True),  # NULL for a ready-made entry, which has no stored copy
    Column("name", Text, nullable=False, default=""),
    Column("lat", Double),
    Column("lon", Double),
    Column("keypoints", Integer, nullable=False),
    Column("hidden", Boolean, nullable=False, server_default=false()),  # searched, but not shown to visitors
    Column("fingerprint", LargeBinary),  # NULL until it is needed, for what an earlier version stored
    Index(None, "city", "id"),
    Index(None, "city", "hidden"),
    Index(None, "landmark", "id"),
)

removals = Table(  # what the operator removed, so that a repeated import does not bring it back
    "removals",
    metadata,
    Column("city", Key, ForeignKey("cities.key", ondelete="CASCADE"), primary_key=True),
    Column("landmark_id", Text, primary_key=True),  # empty for the background
    Column("digest", Text, primary_key=True, index=True),  # empty for the landmark itself
    Column("fingerprint", LargeBinary),
    Column("with_landmark", Boolean, nullable=False, server_default=false()),  # and so comes back with it
    Column("folder", Text),  # of the landmark itself, as in `landmarks`
)

garbage = Table(  # stored files that may have lost their last user
    "garbage",
    metadata,
    Column("file", Text, primary_key=True),
)

queries = Table(
    "queries",
    metadata,
    Column("id", Text, primary_key=True),
    Column("city", Key, ForeignKey("cities.key", ondelete="CASCADE"), nullable=False),
    Column("time", Double, nullable=False, index=True),
    Column("signature", LargeBinary, nullable=False),
    Column("landmark_id", Text),
    Column("confidence", Double),
    Index(None, "city", "time"),
)

feedback = Table(  # apart from `queries`, because it can arrive before the server that answered has logged the query
    "feedback",
    metadata,
    Column("query", Text, primary_key=True),
    Column("city", Key, ForeignKey("cities.key", ondelete="CASCADE"), nullable=False, index=True),
    Column("time", Double, nullable=False, index=True),  # of the query
    Column("correct", Boolean, nullable=False),
    Column("landmark_id", Text),
)
