"""Tools for the knowledge base and a role's memory."""

from typing import Annotated, Literal

from pydantic import Field

from orgos.features.knowledge import drafts, find, memory, writing
from orgos.mcp.toolset import Toolset, read_only

_PAGE_CHARACTERS = 20_000
_PROBLEMS_SHOWN = 3


class KnowledgeTools(Toolset):
    @read_only
    def kb_search(
        self,
        *,
        query: Annotated[str, Field(description="Any words. Those in double quotes must stand together.")],
        limit: Annotated[int, Field(ge=1, le=100)] = 10,
        layers: Annotated[
            tuple[str, ...], Field(description="Such as library, memory, runs or a vault.")
        ] = (),
        author: str = "",
        since: Annotated[str, Field(description="A date, or a duration back from now such as 30d.")] = "",
    ) -> object:
        """Search the company's notes, memory, deliverables, decisions and past runs, best match first.

        Search before you research something or write a note. Open a result with kb_read.
        """
        options = find.Options(limit=limit, layers=layers, author=author, since=since)
        search = find.search(self.company, query, options)
        left_out = [str(problem) for problem in search.problems[:_PROBLEMS_SHOWN]]
        return {"results": search.as_json(), "left_out": left_out}

    @read_only
    def kb_read(
        self,
        *,
        path: Annotated[str, Field(description="A path that kb_search gave.")],
        start: Annotated[int, Field(ge=0, description="The character to begin at, for a long document.")] = 0,
    ) -> str:
        """Read a document of the knowledge base. A kernel file is given as the founder sealed it."""
        document = find.read(self.company, path)
        end = start + _PAGE_CHARACTERS
        if end < len(document):
            return f"{document[start:end]}\n\n[There is more: call again with start={end}.]"
        return document[start:]

    def kb_add(
        self,
        *,
        title: str,
        body: Annotated[str, Field(description="Markdown.")],
        tags: Annotated[tuple[str, ...], Field(description="At least one.")],
        type: Literal["fact", "judgment", "market-data"] = "fact",
        why: Annotated[str, Field(description="The reason, which a judgment must give.")] = "",
        valid_until: Annotated[str, Field(description="A date, a duration or 'never'.")] = "",
        supersedes: Annotated[tuple[str, ...], Field(description="Notes that this one replaces.")] = (),
        distinct_from: Annotated[tuple[str, ...], Field(description="Notes that only read alike.")] = (),
    ) -> object:
        """Write a note for the whole company. Store only what cannot be derived; a duplicate is refused."""
        draft = drafts.Draft(
            title=title,
            body=body,
            type=type,
            tags=tags,
            why=why,
            valid_until=valid_until,
            supersedes=supersedes,
            distinct_from=distinct_from,
        )
        added = writing.add(self.company, self.role, draft)
        return added.as_json()

    def remember(
        self,
        *,
        text: str,
        confidence: Annotated[str, Field(description="high, medium or low: keep it for good.")] = "",
    ) -> object:
        """Leave a note for your own later runs. With no confidence, only today's and tomorrow's boots show it."""
        with self.company.act(self.role) as tx:
            return {"path": memory.remember(tx, text, confidence)}
