import rest_framework.authtoken.admin  # noqa: F401  Registers what is taken out below.
from django.contrib import admin
from django.http import HttpRequest
from rest_framework.authtoken.models import TokenProxy

from cairn.accounts.models import Site

# That page would list every learner's key in the clear.
admin.site.unregister(TokenProxy)


@admin.register(Site)
class SiteAdmin(admin.ModelAdmin):  # type: ignore[type-arg]
    list_display = ["__str__", "open_sign_up"]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return not Site.objects.exists()
