"""In the log: the second guess of a miss, and an index from which its tallies can be read."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.add_column("queries", sa.Column("rival", sa.Text()))
    op.drop_index("ix_queries_city_landmark_id_time_guess", "queries")
    answers = ["city", "landmark_id", "time", "guess", "guess_confidence", "rival"]
    op.create_index("ix_queries_answers", "queries", answers)
