"""A kind of contract that import-linter lacks: nothing may be imported but what is listed. pyproject.toml uses it."""

import sys

from importlinter import Contract, ContractCheck, fields, output


class AllowList(Contract):
    """The `source_modules` import only one another, the standard library and the `allowed` packages.

    Each of the `exceptions`, written `importer -> package`, allows one more package within one module or subpackage.
    """

    source_modules = fields.SetField(subfield=fields.StringField())
    allowed = fields.SetField(subfield=fields.StringField())
    exceptions = fields.SetField(subfield=fields.ImportExpressionField(), default=set())

    def check(self, graph, verbose):
        sources = {module for module in graph.modules if within(module, self.source_modules)}
        faults = [
            f"{importer} -> {imported}"
            for importer in sorted(sources)
            for imported in sorted(graph.find_modules_directly_imported_by(importer) - sources)
            if not within(imported, self._allowed_in(importer))
        ]
        faults += [f"{module} does not exist" for module in sorted(self.source_modules - sources)]
        return ContractCheck(kept=not faults, metadata={"faults": faults})

    def render_broken_contract(self, check):
        for fault in check.metadata["faults"]:
            output.print_error(fault, bold=False)

    def _allowed_in(self, importer):
        extra = {rule.imported.expression for rule in self.exceptions if within(importer, {rule.importer.expression})}
        return sys.stdlib_module_names | self.allowed | extra


def within(module, packages):
    return any(f"{module}.".startswith(f"{package}.") for package in packages)
