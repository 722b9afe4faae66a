"""The arguments that several tools share."""

from typing import Annotated

from pydantic import Field

# Models fill unused arguments with null, so every optional one accepts it.
ProjectPath = Annotated[
    str | None, Field(description="A folder in another project. Leave it out for this one.")
]
Offset = Annotated[int | None, Field(ge=0, description="The previous result's next_offset.")]
Limit = Annotated[int | None, Field(ge=1, description="The most results to return.")]
