"""A `with` block that delivers what was sent if it ends well, and discards it if it raises."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from typing_extensions import Self


class ClosesOrAborts:
    if TYPE_CHECKING:

        def close(self) -> None: ...
        def abort(self) -> None: ...

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        if kind is None:
            self.close()
        else:
            self.abort()


class AsyncClosesOrAborts:
    if TYPE_CHECKING:

        async def close(self) -> None: ...
        def abort(self) -> None: ...

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, kind: type[BaseException] | None, *_: object) -> None:
        if kind is None:
            await self.close()
        else:
            self.abort()
