"""The library, sharing a deck, and groups. All are under the Decks tab."""

from django.urls import include, path

from flashcards.views.sharing import groups, library, publishing

_publication = [
    path("", library.publication_page, name="publication"),
    path("media/<path:name>", library.publication_media, name="publication-media"),
    path("arriving/", library.arriving, name="copy-arriving"),
    path("unsubscribe/", library.unsubscribe, name="unsubscribe"),
    path("share-tags/", library.share_tags, name="share-tags"),
    path("rate/", library.rate, name="rate-publication"),
    path("revoke-link/", publishing.revoke_link, name="revoke-link"),
    path("withdraw/", publishing.withdraw, name="withdraw"),
]
_group = [
    path("", groups.group_page, name="group"),
    path("rename/", groups.rename, name="rename-group"),
    path("new-link/", groups.renew_link, name="renew-group-link"),
    path("delete/", groups.delete, name="delete-group"),
    path("members/<int:member_id>/remove/", groups.remove_member, name="remove-member"),
    path("decks/<int:publication_id>/remove/", groups.take_off, name="take-off-group"),
]
urlpatterns = [
    path("decks/library/", library.library, name="library"),
    path("decks/library/yours/", library.yours, name="your-shared-decks"),
    path("decks/library/<int:publication_id>/", include(_publication)),
    path("decks/link/<slug:link_code>/", library.publication_page, name="publication-link"),
    path(
        "decks/link/<slug:link_code>/media/<path:name>",
        library.publication_media,
        name="publication-link-media",
    ),
    path("decks/<int:deck_id>/share/", publishing.share_deck, name="share-deck"),
    path("decks/groups/", groups.group_list, name="groups"),
    path("decks/groups/join/<slug:group_code>/", groups.join, name="join-group"),
    path("decks/groups/<int:group_id>/", include(_group)),
    path("decks/assignments/<int:assignment_id>/", groups.assignment_page, name="assignment"),
    path("decks/assignments/<int:assignment_id>/end/", groups.unassign, name="unassign"),
]
