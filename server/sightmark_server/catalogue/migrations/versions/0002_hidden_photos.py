"""Photos that visitors are not shown."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.add_column("photos", sa.Column("hidden", sa.Boolean(), nullable=False, server_default=sa.false()))
