"""The ground of every model of what users send."""

from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field

from trackcore.store.schema import LARGEST_ID

Id = Annotated[int, Field(ge=1, le=LARGEST_ID)]


class Input(BaseModel):
    """A misspelt field is refused, not passed over."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)
