"""A Django REST framework site with one table, listed by each of the three paginators.

Usage: drf_server.py PORT DATABASE. Debian's Django has no type stubs, so its names are imported as `Any`.
"""

import random
import sys
from datetime import datetime, timedelta, timezone
from importlib import import_module
from typing import Any
from wsgiref.simple_server import WSGIServer, make_server

import_module("django.conf").settings.configure(
    SECRET_KEY="unused",
    ALLOWED_HOSTS=["127.0.0.1"],
    ROOT_URLCONF=__name__,
    USE_TZ=True,
    TIME_ZONE="UTC",
    DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": sys.argv[2]}},
    REST_FRAMEWORK={
        "DEFAULT_AUTHENTICATION_CLASSES": [],
        "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
        "DEFAULT_FILTER_BACKENDS": [
            "django_filters.rest_framework.DjangoFilterBackend",
            "rest_framework.filters.OrderingFilter",
        ],
        "UNAUTHENTICATED_USER": None,
    },
)
application = import_module("django.core.wsgi").get_wsgi_application()
db, models, http, urls = (import_module(f"django.{name}") for name in ("db", "db.models", "http", "urls"))
generics, pagination, serializers, throttling = (
    import_module(f"rest_framework.{name}")
    for name in ("generics", "pagination", "serializers", "throttling")
)


def subclass(base: Any, /, meta: dict[str, Any] | None = None, **members: Any) -> Any:
    if meta:
        members["Meta"] = type("Meta", (), meta)
    return type(f"Item{base.__name__}", (base,), {"__module__": __name__, **members})


Item = subclass(
    models.Model,
    meta={"app_label": "shop"},
    revision=models.IntegerField(default=0),
    updated_at=models.DateTimeField(db_index=True),
)
chance = random.Random()


def listing(paginator: Any, ordering: str = "id", **members: Any) -> Any:
    return subclass(
        generics.ListAPIView,
        queryset=Item.objects.all(),
        serializer_class=subclass(serializers.ModelSerializer, meta={"model": Item, "fields": "__all__"}),
        filterset_fields={"updated_at": ["gte"]},
        ordering=ordering,
        pagination_class=paginator,
        **members,
    ).as_view()


def reset(_request: Any, rows: int, tie: int) -> Any:
    """Fills the table with old rows, `tie` to each timestamp. Every other timestamp has no fraction."""
    chance.seed(1)
    start = datetime(2020, 1, 1, tzinfo=timezone.utc)
    Item.objects.all().delete()
    Item.objects.bulk_create(
        Item(id=i + 1, updated_at=start + timedelta(milliseconds=500 * (i // tie))) for i in range(rows)
    )
    return http.JsonResponse({})


def churn(_request: Any) -> Any:
    """Edits three rows and deletes one, as other users would."""
    doomed, *edited = chance.sample(list(Item.objects.order_by("id").values_list("id", flat=True)), 4)
    now = datetime.now(timezone.utc)
    Item.objects.filter(id__in=edited).update(revision=models.F("revision") + 1, updated_at=now)
    Item.objects.filter(id=doomed).delete()
    return http.JsonResponse({})


def item(request: Any, number: int, revision: int) -> Any:
    if request.method == "DELETE":
        Item.objects.filter(id=number).delete()
    else:
        Item(id=number, revision=revision, updated_at=datetime.now(timezone.utc)).save()
    return http.JsonResponse({})


def truth(_request: Any) -> Any:
    return http.JsonResponse(list(Item.objects.values("id", "revision")), safe=False)


Pages = subclass(
    pagination.PageNumberPagination, page_size=100, page_size_query_param="page_size", max_page_size=100
)
Offsets = subclass(pagination.LimitOffsetPagination, default_limit=100, max_limit=100)
urlpatterns = [
    urls.path("pages/", listing(Pages)),
    urls.path("small-pages/", listing(subclass(Pages, max_page_size=30))),
    urls.path("offsets/", listing(Offsets)),
    urls.path("cursor/", listing(subclass(pagination.CursorPagination, page_size=100), "updated_at")),
    urls.path(
        "throttled/",
        listing(
            Pages,
            throttle_classes=[
                subclass(
                    throttling.SimpleRateThrottle,
                    # DRF's own rates offer no window between a second and a minute.
                    rate="3 in 3 seconds",
                    parse_rate=lambda *_: (3, 3),
                    get_cache_key=lambda *_: "everyone",
                )
            ],
        ),
    ),
    urls.path("reset/<int:rows>/<int:tie>", reset),
    urls.path("item/<int:number>/<int:revision>", item),
    urls.path("churn", churn),
    urls.path("truth", truth),
]

if __name__ == "__main__":
    db.connection.cursor().execute("PRAGMA journal_mode = WAL")
    with db.connection.schema_editor() as editor:
        editor.create_model(Item)
    WSGIServer.request_queue_size = 64  # Several requests are in flight.
    make_server("127.0.0.1", int(sys.argv[1]), application).serve_forever()
