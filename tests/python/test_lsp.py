"""The language server, through the protocol. In a text, | marks the cursor."""

import itertools

import libptx
import pytest
import pytest_lsp
from libptx.lsp.document import Document
from libptx.lsp.structure import TOKEN_TYPES
from lsprotocol import types as t
from pygls.exceptions import JsonRpcException

pytestmark = pytest.mark.asyncio(loop_scope="module")
URIS = (f"file:///k{n}.ptx" for n in itertools.count())
MODULE = """\
.version 7.5
.target sm_75
.address_size 64
.global .u32 table[4];
.global .u64 pointer = table;
.func (.param .u32 out) helper(.param .u32 x)
{
    st.param.u32 [out], 0;
}
/* Two
   lines. */
.visible .entry k(.param .u64 data)
{
    .reg .b32 %r<12>;
    .reg .pred %p;
    mov.u32 %r1, %tid.x;
    setp.eq.u32 %p, %r1, 0;
    @!%p bra done;
    {
        .reg .b32 inner;
        ld.global.u32 inner, [table+4];
    }
    add.u32 %r10, %r1, 1;
done:
    ret;
}
"""


@pytest_lsp.fixture(
    config=pytest_lsp.ClientServerConfig(["ptx-lsp"]), loop_scope="module", scope="module"
)
async def client(lsp_client: pytest_lsp.LanguageClient):
    options = {"enable": ["unused-symbol"], "disable": ["unused-symbol", "block-size-small"]}
    await lsp_client.initialize_session(
        t.InitializeParams(t.ClientCapabilities(), initialization_options=options)
    )
    yield
    await lsp_client.shutdown_session()


class File:
    """MODULE, with one change, open in the client."""

    def __init__(self, client, old="", new=""):
        marked = MODULE.replace(old, new, 1)
        before = marked.partition("|")[0]
        column = len(before.rpartition("\n")[2].encode("utf-16-le")) // 2
        self.client, self.uri, self.text = client, next(URIS), marked.replace("|", "")
        self.id, self.cursor = (
            t.TextDocumentIdentifier(self.uri),
            t.Position(before.count("\n"), column),
        )
        self.at = {"text_document": self.id, "position": self.cursor}
        opened = t.TextDocumentItem(self.uri, "ptx", 0, self.text)
        client.text_document_did_open(t.DidOpenTextDocumentParams(opened))

    async def diagnostics(self):
        while self.uri not in self.client.diagnostics:
            await self.client.wait_for_notification(t.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)
        return list(self.client.diagnostics.pop(self.uri))

    def apply(self, edits):
        """Sends the edits, and keeps its own text by them."""
        changes = []
        for edit in sorted(edits, key=lambda edit: edit.range.start, reverse=True):
            start, end = self.index(edit.range.start), self.index(edit.range.end)
            self.text = self.text[:start] + edit.new_text + self.text[end:]
            changes.append(t.TextDocumentContentChangePartial(edit.range, edit.new_text))
        version = t.VersionedTextDocumentIdentifier(1, self.uri)
        self.client.text_document_did_change(t.DidChangeTextDocumentParams(version, changes))

    def index(self, position):
        lines = self.text.split("\n")
        start = lines[position.line].encode("utf-16-le")[: 2 * position.character]
        return sum(len(line) + 1 for line in lines[: position.line]) + len(
            start.decode("utf-16-le")
        )

    def under(self, where):
        return self.text[self.index(where.start) : self.index(where.end)]


async def test_the_initialization_options_count(client):
    file = File(client, ".u64 data)", ".u64 data) .reqntid 32")
    assert [found.code for found in libptx.lint(file.text)] == ["block-size-small"]
    assert await file.diagnostics() == []


async def test_errors_and_lints_come_and_go(client):
    file = File(client, "%p, %r1,", "%p, %r2,")
    (found,) = await file.diagnostics()
    assert (found.code, found.severity) == ("uninitialized-register", t.DiagnosticSeverity.Warning)
    file.apply([t.TextEdit(found.range, "%p")])
    (found,) = await file.diagnostics()
    assert (found.code, file.under(found.related_information[0].location.range)) == (
        "operand-type",
        "%p",
    )
    file.apply([t.TextEdit(found.range, "%r1")])
    assert await file.diagnostics() == []


async def test_columns_count_utf16_units_and_a_form_feed_ends_no_line(client):
    file = File(client, "add.u32 %r10, %r1", "/* \f\u2028😀é */ add.u32 %r10, nowhere")
    found = next(each for each in await file.diagnostics() if "nowhere" in each.message)
    assert file.under(found.range) == "nowhere"
    file.apply([t.TextEdit(found.range, "%r1")])
    assert not any("nowhere" in each.message for each in await file.diagnostics())


@pytest.mark.parametrize(("encoding", "column"), [("utf-8", 6), ("utf-16", 3), ("utf-32", 2)])
async def test_each_encoding_and_line_end(encoding, column):
    document = Document("", 0, "a\rb\r\n😀éx\n", encoding)
    assert document.position(11) == t.Position(2, column)
    assert document.offset(t.Position(2, column)) == 11
    assert [document.offset(t.Position(line, 99)) for line in range(5)] == [1, 3, 12, 13, 13]


@pytest.mark.parametrize(
    ("old", "new", "wanted"),
    [
        ("ld.global", "ld.glo|bl", "ld.global.u32"),
        ("setp.eq", "se|pt.eq", "setp.eq.u32"),
        ("[table+4]", "[tab|el+4]", "[table+4]"),
        ("add.u32 %r10", "redux.sync|.add.u32 %r10", ".target sm_80"),
    ],
)
async def test_a_quick_fix_mends_the_error(client, old, new, wanted):
    file = File(client, old, new)
    context = t.CodeActionContext(await file.diagnostics())
    asked = t.CodeActionParams(file.id, t.Range(file.cursor, file.cursor), context)
    file.apply((await client.text_document_code_action_async(asked))[0].edit.changes[file.uri])
    assert wanted in file.text and await file.diagnostics() == []


@pytest.mark.parametrize(
    ("old", "new", "wanted"),
    [
        ("add.u32", "add.u|32", "add.u32"),
        ("%r10", "%r|10", ".reg .b32 %r<12>\n"),
        ("[table", "[tab|le", ".global .u32 table[4]\n"),
        ("helper", "hel|per", "helper(.param .u32 x)\n"),
        ("%tid", "%t|id", "%tid"),
        ("add.u32 %r10, %r1, 1;", "ato|m.global. %r1,", "atom"),
    ],
)
async def test_hover(client, old, new, wanted):
    found = await client.text_document_hover_async(t.HoverParams(**File(client, old, new).at))
    assert wanted in found.contents.value


@pytest.mark.parametrize(
    ("typed", "offered", "withheld"),
    [
        ("|", "add ldmatrix", "redux wgmma %r1"),
        ("again: @!%p ld.global.|", "f32 v2 nc", "shared rn"),
        ("ret; add.rn.f|", "f32 f16", "s32 bf16"),
        ("ld.global.L1::|", "L1::evict_last", "%r1"),
        ("add.u32 %r2, %|", "%r11 %tid table data done helper", "%r12 inner x add"),
        ("{ .reg .b32 own; mov.b32 %r1, |", "own %r1", "inner"),
        ("mov.u32 %r1, %tid.|", "x", "%r1"),
        (".reg .|", "b32 shared", "%r1"),
        ("// add.|", "", "u32"),
    ],
)
async def test_completion_on_a_half_typed_line(client, typed, offered, withheld):
    file = File(client, "add.u32 %r10, %r1, 1;", typed)
    found = await client.text_document_completion_async(t.CompletionParams(**file.at))
    labels = {item.label for item in found.items}
    assert set(offered.split()) <= labels and not labels & set(withheld.split())


async def test_definition_and_references(client):
    file = File(client, "%r10, %r1,", "%r10, %r|1,")
    found = await client.text_document_definition_async(t.DefinitionParams(**file.at))
    assert (found.range.start.line, file.under(found.range)) == (13, "%r")
    asked = t.ReferenceParams(t.ReferenceContext(False), **file.at)
    uses = await client.text_document_references_async(asked)
    assert [(use.range.start.line, file.under(use.range)) for use in uses] == [
        (n, "%r1") for n in (15, 16, 22)
    ]


@pytest.mark.parametrize(
    ("old", "marked"), [("table", "ta|ble"), ("%r", "%|r"), ("done", "do|ne"), ("%p", "%|p")]
)
async def test_rename(client, old, marked):
    file = File(client, old, marked)
    edit = await client.text_document_rename_async(t.RenameParams(new_name="%new", **file.at))
    file.apply(edit.changes[file.uri])
    assert file.text == MODULE.replace(old, "%new")


@pytest.mark.parametrize(
    ("marked", "name"), [("ta|ble", "helper"), ("ta|ble", "a b"), ("ta|ble[4];!", "t")]
)
async def test_a_rename_that_would_break_the_file_is_refused(client, marked, name):
    with pytest.raises(JsonRpcException, match="helper|a b|syntax"):
        await client.text_document_rename_async(
            t.RenameParams(new_name=name, **File(client, "table", marked).at)
        )


async def test_outline_and_folds_survive_a_broken_line(client):
    file = File(client, "add.u32 %r10, %r1, 1;", "add. %r10,;")
    outline = await client.text_document_document_symbol_async(t.DocumentSymbolParams(file.id))
    assert [entry.name for entry in outline] == ["table", "pointer", "helper", "k"]
    assert [entry.name for entry in outline[-1].children] == ["data", "done"]
    folds = await client.text_document_folding_range_async(t.FoldingRangeParams(file.id))
    assert sorted((f.start_line, f.end_line) for f in folds) == [
        (6, 7),
        (9, 10),
        (12, 24),
        (18, 20),
    ]


async def test_semantic_tokens(client):
    file = File(client, "@!%p", "/*😀*/ @!%p")
    found = await client.text_document_semantic_tokens_full_async(t.SemanticTokensParams(file.id))
    kinds, line, column = {}, 0, 0
    for lines, columns, length, kind, _ in zip(*[iter(found.data)] * 5, strict=True):
        line, column = line + lines, columns + (0 if lines else column)
        where = t.Range(t.Position(line, column), t.Position(line, column + length))
        kinds[file.under(where)] = TOKEN_TYPES[kind]
    wanted = {
        "bra": "operator",
        ".eq": "modifier",
        ".u32": "type",
        ".reg": "keyword",
        "done": "label",
    }
    wanted |= {
        "data": "parameter",
        "helper": "function",
        "%tid": "macro",
        "   lines. */": "comment",
    }
    assert wanted.items() <= kinds.items()


async def test_formatting(client):
    for new, is_valid in [("ret  ;", True), ("ret ,", False)]:
        file = File(client, "ret;", new)
        asked = t.DocumentFormattingParams(file.id, t.FormattingOptions(4, True))
        file.apply(await client.text_document_formatting_async(asked))
        assert file.text == (libptx.format(MODULE) if is_valid else MODULE.replace("ret;", new, 1))
