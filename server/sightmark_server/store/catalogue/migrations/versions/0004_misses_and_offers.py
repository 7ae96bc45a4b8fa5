"""Offered photos. In the log: best guesses, rough positions, and signatures that can be dropped."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.add_column("cities", sa.Column("takes_offers", sa.Boolean(), nullable=False, server_default=sa.false()))

    op.add_column("queries", sa.Column("guess", sa.Text()))
    for name in ("guess_confidence", "lat", "lon"):
        op.add_column("queries", sa.Column(name, sa.Double()))
    op.add_column("queries", sa.Column("dropped", sa.Integer(), nullable=False, server_default="0"))
    op.create_index("ix_queries_city_landmark_id_time_guess", "queries", ["city", "landmark_id", "time", "guess"])
    kept = sa.text("dropped = 0")
    columns = ["city", "time", "id"]
    op.create_index("ix_queries_with_signature", "queries", columns, sqlite_where=kept, postgresql_where=kept)

    key = sa.BigInteger().with_variant(sa.Integer, "sqlite")
    op.create_table(
        "offers",
        sa.Column("id", key, nullable=False, autoincrement=False),
        sa.Column("city", key, nullable=False),
        sa.Column("query", sa.Text(), nullable=False),
        sa.Column("time", sa.Double(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("jpeg", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_offers"),
        sa.ForeignKeyConstraint(["city"], ["cities.key"], name="fk_offers_city", ondelete="CASCADE"),
        sa.UniqueConstraint("city", "query", name="uq_offers_city_query"),
    )
