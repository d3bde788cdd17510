"""Who may see which publication."""

from django.db.models import Exists, F, OuterRef, Q, QuerySet

from flashcards.models import Learner, Membership, Publication, Subscription


def standing_publications() -> QuerySet[Publication]:
    """Binning a deck or closing an account withdraws at once, before any row is erased."""
    return Publication.objects.filter(
        version__gt=0, deck__deletion=None, owner__user__is_active=True
    )


def has_audience() -> Q:
    in_group = Publication.groups.through.objects.filter(publication=OuterRef("pk"))
    return Q(on_site=True) | ~Q(link="") | Q(Exists(in_group))


def visible_publications(learner: Learner) -> QuerySet[Publication]:
    """Those on the site, those of their groups, and those taken by a link that still stands."""
    in_groups = Publication.groups.through.objects.filter(group__memberships__owner=learner)
    by_link = Subscription.objects.filter(owner=learner, link=F("publication__link"))
    return standing_publications().filter(
        Q(on_site=True)
        | Q(pk__in=in_groups.values("publication"))
        | Q(pk__in=by_link.exclude(link="").values("publication"))
        | (Q(owner=learner) & ~Q(link=""))
    )


def for_listing(publications: QuerySet[Publication]) -> QuerySet[Publication]:
    """With all that `sharing/entry.html` shows, in two queries."""
    return publications.annotate(author=F("owner__user__username")).prefetch_related("topics")


def following(subscriptions: QuerySet[Subscription]) -> QuerySet[Subscription]:
    """Those that the author's changes still reach: `visible_publications`, from the other side."""
    in_group = Membership.objects.filter(
        owner=OuterRef("owner"), group__publications=OuterRef("publication")
    )
    by_link = Q(link=F("publication__link")) & ~Q(link="")
    return subscriptions.filter(
        Q(publication__on_site=True) | Q(Exists(in_group)) | by_link,
        Exists(standing_publications().filter(pk=OuterRef("publication"))),
        active=True,
        deck__isnull=False,
        owner__user__is_active=True,
    )


def find_publication(learner: Learner, *, publication_id: int = 0, link: str = "") -> Publication:
    """By its link or its id. Raises `Publication.DoesNotExist` for one that they may not see."""
    if link:
        return for_listing(standing_publications()).exclude(link="").get(link=link)
    return for_listing(visible_publications(learner)).get(pk=publication_id)
