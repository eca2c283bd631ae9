"""The OpenAPI schema, with what the gate adds to every endpoint."""

from typing import Any

from django.http import HttpRequest
from ninja import NinjaAPI
from ninja.operation import Operation

from iconic_site.api.errors import Error
from iconic_site.api.repeats import KEY, LONGEST_KEY, takes_key
from pipeline.views.access import role_needed

REFUSAL = {
    "description": "A refusal.",
    "content": {"application/json": {"schema": {"$ref": "#/components/schemas/Error"}}},
}
KEY_HEADER = {
    "in": "header",
    "name": KEY,
    "description": "A repeat with the same key gets the first reply, and does nothing.",
    "schema": {"type": "string", "maxLength": LONGEST_KEY, "pattern": "^[ -~]*$"},
}


class Api(NinjaAPI):
    def get_openapi_operation_id(self, operation: Operation) -> str:
        return operation.view_func.__name__

    def get_openapi_schema(self, **options: Any) -> Any:
        schema = super().get_openapi_schema(**options)
        schema["security"] = [{"token": []}]
        schema["components"]["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
        schema["components"]["schemas"]["Error"] = Error.model_json_schema()
        endpoints = {
            operation.view_func.__name__: operation.view_func
            for router in self._get_bound_routers()
            for path in router.path_operations.values()
            for operation in path.operations
        }
        for methods in schema["paths"].values():
            for method, details in methods.items():
                _complete(details, method.upper(), endpoints[details["operationId"]])
        return schema


def _complete(details: dict[str, Any], method: str, endpoint: Any) -> None:
    request = HttpRequest()
    request.method = method
    details["summary"] = details["summary"].capitalize()
    details["x-role"] = role_needed(request, endpoint)
    details["responses"] |= {"4XX": REFUSAL, "507": REFUSAL}
    if takes_key(method):
        details["parameters"].append(KEY_HEADER)
