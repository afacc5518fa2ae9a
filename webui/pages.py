"""The page, its way in, and the API's reference."""

from functools import cache

from flask import Blueprint, Response, json, make_response, render_template, request

from webui.api import openapi, reference
from webui.api.endpoints import PREFIX
from webui.api.sections import SECTIONS
from webui.site import site

WITHOUT_TOKEN = ("pages.health", "pages.page")
"""The page checks the token by itself, to answer with a form where it is missing."""

blueprint = Blueprint("pages", __name__)


@blueprint.get("/healthz")
def health() -> dict[str, str]:
    return {"status": "ok"}


@blueprint.get("/")
def page() -> Response:
    gate, offered = site().gate, request.args.get("token")
    if offered is not None and gate.redeem(offered.strip()):
        # The redirect takes the token out of the address bar, and so out of copied links.
        response = Response(status=303, headers={"Location": "/"})
        gate.set_cookie(response)
        return response
    if gate.admits(request):
        return make_response(render_template("page.html"))
    return make_response(render_template("locked.html", was_wrong=offered is not None), 401)


@blueprint.get(f"{PREFIX}/openapi.json")
def openapi_document() -> Response:
    return Response(json.dumps(_document(), sort_keys=False), mimetype="application/json")


@blueprint.get(f"{PREFIX}/docs")
def api_reference() -> str:
    return render_template("reference.html", api=_document(), type_of=reference.type_of)


@cache
def _document() -> openapi.Json:
    return openapi.document(SECTIONS)
