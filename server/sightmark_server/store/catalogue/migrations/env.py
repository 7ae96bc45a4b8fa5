"""Alembic's entry point. The catalogue hands it an open transaction."""

from alembic import context

from sightmark_server.store.catalogue.tables import metadata

context.configure(
    connection=context.config.attributes["connection"],
    target_metadata=metadata,
    transactional_ddl=True,
    render_as_batch=True,
)
context.run_migrations()
