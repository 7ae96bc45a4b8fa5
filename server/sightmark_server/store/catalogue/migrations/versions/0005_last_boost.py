"""What came of each city's last boost."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.add_column("cities", sa.Column("last_boost", sa.JSON()))
