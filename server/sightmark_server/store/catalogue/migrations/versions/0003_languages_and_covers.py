"""Landmarks' translations and chosen covers, and the language of a city's default text."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.add_column("cities", sa.Column("language", sa.Text()))
    op.add_column("landmarks", sa.Column("names", sa.JSON(), nullable=False, server_default="{}"))
    op.add_column("landmarks", sa.Column("descriptions", sa.JSON(), nullable=False, server_default="{}"))
    op.add_column("landmarks", sa.Column("chosen_cover", sa.BigInteger().with_variant(sa.Integer, "sqlite")))
    # Due for maintenance: stored photos are not levelled, old links know no overlays, and old word lists are too firm.
    op.execute(sa.text("UPDATE cities SET tended = -1, boost_due = :due").bindparams(due=True))
