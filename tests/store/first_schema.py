"""The catalogue as release 0.1 made it."""

import secrets

import sqlalchemy as sa
from alembic import op

Key = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def create():
    op.create_table(
        "cities",
        sa.Column("key", Key, autoincrement=False, nullable=False),
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("folded_id", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("search_text", sa.Text(), nullable=False),
        sa.Column("lat", sa.Double(), nullable=True),
        sa.Column("lon", sa.Double(), nullable=True),
        sa.Column("centre_given", sa.Boolean(), nullable=False),
        sa.Column("radius_km", sa.Double(), nullable=False),
        sa.Column("imported", sa.JSON(), nullable=False),
        sa.Column("landmarks", sa.Integer(), nullable=False),
        sa.Column("photos", sa.Integer(), nullable=False),
        sa.Column("vocabulary_id", sa.Text(), nullable=False),
        sa.Column("scheme", sa.Text(), nullable=False),
        sa.Column("measure", sa.Text(), nullable=False),
        sa.Column("links_file", sa.Text(), nullable=True),
        sa.Column("generation", Key, nullable=False),
        sa.Column("edited", Key, nullable=False),
        sa.Column("tended", Key, nullable=False),
        sa.Column("boost_due", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("key", name="pk_cities"),
        sa.UniqueConstraint("folded_id", name="uq_cities_folded_id"),
    )
    op.create_table(
        "garbage", sa.Column("file", sa.Text(), nullable=False), sa.PrimaryKeyConstraint("file", name="pk_garbage")
    )
    state = op.create_table(
        "state",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("secret", sa.LargeBinary(), nullable=False),
        sa.Column("last_serial", Key, nullable=False),
        sa.Column("last_landmark", Key, nullable=False),
        sa.Column("last_photo", Key, nullable=False),
        sa.Column("model_id", sa.Text(), nullable=True),
        sa.Column("model_bytes", sa.BigInteger(), nullable=True),
        sa.Column("model_ready", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_state"),
    )
    op.create_table(
        "feedback",
        sa.Column("query", sa.Text(), nullable=False),
        sa.Column("city", Key, nullable=False),
        sa.Column("time", sa.Double(), nullable=False),
        sa.Column("correct", sa.Boolean(), nullable=False),
        sa.Column("landmark_id", sa.Text(), nullable=True),
        sa.ForeignKeyConstraint(["city"], ["cities.key"], name="fk_feedback_city", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("query", name="pk_feedback"),
    )
    op.create_index("ix_feedback_city", "feedback", ["city"])
    op.create_index("ix_feedback_time", "feedback", ["time"])
    op.create_table(
        "landmarks",
        sa.Column("key", Key, autoincrement=False, nullable=False),
        sa.Column("city", Key, nullable=False),
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("search_text", sa.Text(), nullable=False),
        sa.Column("description", sa.Text(), nullable=False),
        sa.Column("link", sa.Text(), nullable=True),
        sa.Column("lat", sa.Double(), nullable=True),
        sa.Column("lon", sa.Double(), nullable=True),
        sa.Column("position_given", sa.Boolean(), nullable=False),
        sa.Column("witnesses", sa.Integer(), nullable=False),
        sa.Column("imported", sa.JSON(), nullable=False),
        sa.Column("photos", sa.Integer(), nullable=False),
        sa.Column("generation", Key, nullable=False),
        sa.ForeignKeyConstraint(["city"], ["cities.key"], name="fk_landmarks_city", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("key", name="pk_landmarks"),
        sa.UniqueConstraint("city", "id", name="uq_landmarks_city_id"),
    )
    op.create_index("ix_landmarks_city_generation", "landmarks", ["city", "generation"])
    op.create_table(
        "queries",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("city", Key, nullable=False),
        sa.Column("time", sa.Double(), nullable=False),
        sa.Column("signature", sa.LargeBinary(), nullable=False),
        sa.Column("landmark_id", sa.Text(), nullable=True),
        sa.Column("confidence", sa.Double(), nullable=True),
        sa.ForeignKeyConstraint(["city"], ["cities.key"], name="fk_queries_city", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id", name="pk_queries"),
    )
    op.create_index("ix_queries_city_time", "queries", ["city", "time"])
    op.create_index("ix_queries_time", "queries", ["time"])
    op.create_table(
        "removals",
        sa.Column("city", Key, nullable=False),
        sa.Column("landmark_id", sa.Text(), nullable=False),
        sa.Column("digest", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["city"], ["cities.key"], name="fk_removals_city", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("city", "landmark_id", "digest", name="pk_removals"),
    )
    op.create_table(
        "segments",
        sa.Column("key", Key, autoincrement=False, nullable=False),
        sa.Column("city", Key, nullable=False),
        sa.Column("file", sa.Text(), nullable=False),
        sa.Column("size", sa.Integer(), nullable=False),
        sa.Column("deleted", sa.Integer(), nullable=False),
        sa.Column("model_id", sa.Text(), nullable=True),
        sa.Column("uncoded", sa.Integer(), nullable=False),
        sa.Column("generation", Key, nullable=False),
        sa.ForeignKeyConstraint(["city"], ["cities.key"], name="fk_segments_city", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("key", name="pk_segments"),
        sa.UniqueConstraint("file", name="uq_segments_file"),
    )
    op.create_index("ix_segments_city", "segments", ["city"])
    op.create_table(
        "word_lists",
        sa.Column("city", Key, autoincrement=False, nullable=False),
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("data", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(["city"], ["cities.key"], name="fk_word_lists_city", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("city", name="pk_word_lists"),
    )
    op.create_table(
        "deletion_marks",
        sa.Column("segment", Key, nullable=False),
        sa.Column("photo", Key, nullable=False),
        sa.ForeignKeyConstraint(["segment"], ["segments.key"], name="fk_deletion_marks_segment", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("segment", "photo", name="pk_deletion_marks"),
    )
    op.create_table(
        "photos",
        sa.Column("id", Key, autoincrement=False, nullable=False),
        sa.Column("city", Key, nullable=False),
        sa.Column("landmark", Key, nullable=True),
        sa.Column("segment", Key, nullable=True),
        sa.Column("digest", sa.Text(), nullable=True),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("lat", sa.Double(), nullable=True),
        sa.Column("lon", sa.Double(), nullable=True),
        sa.Column("keypoints", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(["city"], ["cities.key"], name="fk_photos_city"),
        sa.ForeignKeyConstraint(["landmark"], ["landmarks.key"], name="fk_photos_landmark"),
        sa.ForeignKeyConstraint(["segment"], ["segments.key"], name="fk_photos_segment"),
        sa.PrimaryKeyConstraint("id", name="pk_photos"),
    )
    op.create_index("ix_photos_city_id", "photos", ["city", "id"])
    op.create_index("ix_photos_digest", "photos", ["digest"])
    op.create_index("ix_photos_landmark_id", "photos", ["landmark", "id"])
    op.create_index("ix_photos_segment", "photos", ["segment"])
    counters = {"last_serial": 0, "last_landmark": 0, "last_photo": 0}
    op.bulk_insert(
        state, [{"id": secrets.token_hex(16), "secret": secrets.token_bytes(32), "model_ready": False, **counters}]
    )
