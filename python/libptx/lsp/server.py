"""The requests and notifications of the protocol."""

from __future__ import annotations

import asyncio
import contextlib
from collections.abc import Iterator

from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer
from pygls.protocol import LanguageServerProtocol, lsp_method

from .. import Diagnostic, Error, __version__
from . import completion, navigation, problems, structure
from .document import Document, OutdatedError

LINT_DELAY = 0.15  # Seconds with no edit. The lints take ten times as long as the check.
SMALL_FILE = 100_000  # Bytes.


class Protocol(LanguageServerProtocol):
    """Keeps edits from pygls's own copy of the text, which ends lines at form feeds too."""

    @lsp_method(types.TEXT_DOCUMENT_DID_CHANGE)
    def lsp_text_document__did_change(self, params: types.DidChangeTextDocumentParams) -> None:
        document = server.documents[params.text_document.uri]
        for change in params.content_changes:
            document = document.edited(params.text_document.version, change)
        server.update(document)


class Server(LanguageServer):
    def __init__(self) -> None:
        super().__init__("ptx-lsp", __version__, protocol_cls=Protocol)
        self.documents: dict[str, Document] = {}
        self.settings = problems.Settings()
        self._errors: dict[str, list[Diagnostic]] = {}
        self._checks: dict[str, asyncio.Task[None]] = {}

    def update(self, document: Document) -> None:
        self.forget(document.uri)
        self.documents[document.uri] = document
        self._checks[document.uri] = asyncio.create_task(self._check(document))

    def forget(self, uri: str) -> None:
        if document := self.documents.pop(uri, None):
            document.is_outdated = True
        self._errors.pop(uri, None)
        if check := self._checks.pop(uri, None):
            check.cancel()

    def document(self, identifier: types.TextDocumentIdentifier) -> Document:
        if identifier.uri not in self.documents:
            raise JsonRpcException(f"{identifier.uri} is not open", types.ErrorCodes.InvalidParams)
        return self.documents[identifier.uri]

    def cursor(
        self, identifier: types.TextDocumentIdentifier, position: types.Position
    ) -> tuple[Document, int]:
        document = self.document(identifier)
        return document, document.offset(position)

    def errors(self, document: Document) -> list[Diagnostic]:
        """They are kept, since an editor asks for their fixes whenever the cursor moves."""
        if document.uri not in self._errors:
            self._errors[document.uri] = problems.errors(document, self.settings)
        return self._errors[document.uri]

    async def _check(self, document: Document) -> None:
        """Errors go out at once. A small file's lints go with them, so that they do not flicker."""
        found = self.errors(document)
        is_valid = all(each.severity != "error" for each in found)
        if is_valid and len(document.text) > SMALL_FILE:
            self._publish(document, found)
            await asyncio.sleep(LINT_DELAY)
        if is_valid:
            found = found + await asyncio.to_thread(problems.lints, document, self.settings)
        self._publish(document, found)

    def _publish(self, document: Document, found: list[Diagnostic]) -> None:
        diagnostics = [problems.for_protocol(document, each) for each in found]
        self.text_document_publish_diagnostics(
            types.PublishDiagnosticsParams(document.uri, diagnostics, document.version)
        )


@contextlib.contextmanager
def _refusing() -> Iterator[None]:
    """Gives the user the reason that a request failed."""
    try:
        yield
    except (Error, ValueError) as error:
        causes = [each.message for each in getattr(error, "diagnostics", [])] or [str(error)]
        raise JsonRpcException(causes[0], types.LSPErrorCodes.RequestFailed) from None


server = Server()
LEGEND = types.SemanticTokensLegend(structure.TOKEN_TYPES, [])


@server.feature(types.INITIALIZE)
def initialize(params: types.InitializeParams) -> None:
    try:
        server.settings = problems.Settings.of(params.initialization_options)
    except (Error, TypeError, ValueError) as error:
        message = f"ptx-lsp ignores its initializationOptions: {error}"
        server.window_show_message(types.ShowMessageParams(types.MessageType.Error, message))


@server.feature(types.TEXT_DOCUMENT_DID_OPEN)
def did_open(params: types.DidOpenTextDocumentParams) -> None:
    opened, encoding = params.text_document, server.workspace.position_encoding or "utf-16"
    server.update(Document(opened.uri, opened.version, opened.text, encoding))


@server.feature(types.TEXT_DOCUMENT_DID_CLOSE)
def did_close(params: types.DidCloseTextDocumentParams) -> None:
    uri = params.text_document.uri
    server.forget(uri)
    server.text_document_publish_diagnostics(types.PublishDiagnosticsParams(uri, []))


@server.feature(
    types.TEXT_DOCUMENT_CODE_ACTION, types.CodeActionOptions([types.CodeActionKind.QuickFix])
)
def code_actions(params: types.CodeActionParams) -> list[types.CodeAction]:
    document = server.document(params.text_document)
    return list(problems.quick_fixes(document, server.errors(document), params.range))


@server.feature(types.TEXT_DOCUMENT_HOVER)
def hover(params: types.HoverParams) -> types.Hover | None:
    return navigation.hover(*server.cursor(params.text_document, params.position))


@server.feature(types.TEXT_DOCUMENT_COMPLETION, types.CompletionOptions([".", "%"]))
def complete(params: types.CompletionParams) -> types.CompletionList:
    return completion.complete(*server.cursor(params.text_document, params.position))


@server.feature(types.TEXT_DOCUMENT_DEFINITION)
def definition(params: types.DefinitionParams) -> types.Location | None:
    return navigation.definition(*server.cursor(params.text_document, params.position))


@server.feature(types.TEXT_DOCUMENT_REFERENCES)
def references(params: types.ReferenceParams) -> list[types.Location]:
    document, offset = server.cursor(params.text_document, params.position)
    return navigation.references(document, offset, params.context.include_declaration)


@server.feature(types.TEXT_DOCUMENT_PREPARE_RENAME)
def prepare_rename(params: types.PrepareRenameParams) -> types.Range:
    document, offset = server.cursor(params.text_document, params.position)
    with _refusing():
        name = navigation.renamed_name(document, offset)
    return document.range(name.start, name.stem_end)


@server.feature(types.TEXT_DOCUMENT_RENAME)
def rename(params: types.RenameParams) -> types.WorkspaceEdit:
    document, offset = server.cursor(params.text_document, params.position)
    with _refusing():
        return navigation.rename(document, offset, params.new_name)


@server.feature(types.TEXT_DOCUMENT_FORMATTING)
def format(params: types.DocumentFormattingParams) -> list[types.TextEdit]:
    """A file with syntax errors is left alone, as it often is when it is saved."""
    document = server.document(params.text_document)
    if document.syntax_errors:
        return []
    text, whole = document.module.render(), document.range(0, len(document.text))
    return [] if text == document.slice(0, len(document.text)) else [types.TextEdit(whole, text)]


# These walk the whole file, so they run in a thread and let edits pass.


async def _tokens(document: Document, start: int, end: int) -> types.SemanticTokens:
    try:
        return await asyncio.to_thread(structure.semantic_tokens, document, start, end)
    except OutdatedError:
        raise JsonRpcException("the file changed", types.LSPErrorCodes.ContentModified) from None


@server.feature(types.TEXT_DOCUMENT_DOCUMENT_SYMBOL)
async def outline(params: types.DocumentSymbolParams) -> list[types.DocumentSymbol]:
    document = server.document(params.text_document)
    return await asyncio.to_thread(structure.outline, document, document.module.statements)


@server.feature(types.TEXT_DOCUMENT_FOLDING_RANGE)
async def folds(params: types.FoldingRangeParams) -> list[types.FoldingRange]:
    return await asyncio.to_thread(list, structure.folds(server.document(params.text_document)))


@server.feature(types.TEXT_DOCUMENT_SEMANTIC_TOKENS_FULL, LEGEND)
async def all_tokens(params: types.SemanticTokensParams) -> types.SemanticTokens:
    document = server.document(params.text_document)
    return await _tokens(document, 0, len(document.text))


@server.feature(types.TEXT_DOCUMENT_SEMANTIC_TOKENS_RANGE, LEGEND)
async def some_tokens(params: types.SemanticTokensRangeParams) -> types.SemanticTokens:
    document, start = server.cursor(params.text_document, params.range.start)
    end = document.offset(params.range.end)
    return await _tokens(document, start, end)
