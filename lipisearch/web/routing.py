"""Reading a request's parameters straight into their model."""

from collections.abc import Callable, Coroutine
from typing import Any, get_type_hints
from urllib.parse import parse_qsl

from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.routing import APIRoute
from pydantic import BaseModel, ValidationError


class ModelRoute(APIRoute):
    """For an endpoint that takes the request, and perhaps a model of its parameters as `asked`.

    FastAPI would inspect the type of each of the model's fields for every request, which takes
    longer than a short search. It still describes the model in the OpenAPI document.
    """

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        endpoint = self.endpoint
        if (model := get_type_hints(endpoint).get("asked")) is None:
            return endpoint
        lists = _lists_of(model)

        async def handle(request: Request) -> Response:
            given: dict[str, Any] = {}
            for name, value in parse_qsl(request.scope["query_string"].decode("latin-1"), True):
                if name in lists:
                    given.setdefault(name, []).append(value)
                else:
                    given[name] = value
            try:
                asked = model.model_validate(given)
            except ValidationError as error:
                raise RequestValidationError(error.errors()) from None
            response: Response = await endpoint(request, asked)
            return response

        return handle


def _lists_of(model: type[BaseModel]) -> set[str]:
    """The parameters that may be repeated."""
    return {
        name
        for name, schema in model.model_json_schema()["properties"].items()
        if any(kind.get("type") == "array" for kind in schema.get("anyOf", [schema]))
    }
