from django.db.models import QuerySet
from django.urls import path
from django.utils import timezone
from drf_spectacular.utils import extend_schema
from rest_framework import generics, status, views
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import BaseSerializer

from flashcards.api.base import learner_of, validated
from flashcards.api.sharing import serializers
from flashcards.models import Assignment, Group
from flashcards.sharing import groups
from flashcards.sharing.access import for_listing, visible_publications
from flashcards.sharing.progress import group_progress

_DONE = {204: None}


class Groups(generics.GenericAPIView[Group]):
    serializer_class = serializers.GroupSerializer
    lookup_url_kwarg = "group_id"
    http_method_names = ["get", "head", "post", "patch", "delete", "options"]

    def get_queryset(self) -> QuerySet[Group]:
        return groups.groups_of(learner_of(self.request)).select_related("owner__user")


class GroupList(Groups, generics.ListCreateAPIView[Group]):
    def perform_create(self, serializer: BaseSerializer[Group]) -> None:
        serializer.instance = groups.create_group(
            learner=learner_of(self.request),
            name=serializer.validated_data["name"],
            now=timezone.now(),
        )


class GroupDetail(Groups, generics.RetrieveUpdateDestroyAPIView[Group]):
    def perform_update(self, serializer: BaseSerializer[Group]) -> None:
        serializer.instance = groups.change_group(
            learner=learner_of(self.request),
            group_id=self.kwargs["group_id"],
            name=serializer.validated_data.get("name", ""),
            new_link=serializer.validated_data.get("new_code", False),
        )

    def perform_destroy(self, instance: Group) -> None:
        groups.delete_group(learner=learner_of(self.request), group_id=instance.pk)


class Joining(views.APIView):
    @extend_schema(responses=serializers.InvitationSerializer)
    def get(self, request: Request, group_code: str) -> Response:
        """The group, and what its owner would see of you."""
        return Response(serializers.InvitationSerializer(groups.group_inviting(group_code)).data)

    @extend_schema(request=None, responses=serializers.InvitationSerializer)
    def post(self, request: Request, group_code: str) -> Response:
        group = groups.join_group(learner=learner_of(request), code=group_code, now=timezone.now())
        return Response(serializers.InvitationSerializer(group).data)


class Members(views.APIView):
    @extend_schema(responses=serializers.MemberSerializer(many=True))
    def get(self, request: Request, group_id: int) -> Response:
        """Its owner sees every member. A member sees themselves."""
        learner = learner_of(request)
        group = groups.groups_of(learner).get(pk=group_id)
        members = groups.members_of(group) if group.owner_id == learner.pk else [learner]
        return Response(serializers.MemberSerializer(members, many=True).data)


class Member(views.APIView):
    @extend_schema(responses=_DONE)
    def delete(self, request: Request, group_id: int, member_id: int) -> Response:
        """Leave, or remove someone from a group of your own."""
        groups.remove_member(learner=learner_of(request), group_id=group_id, member_id=member_id)
        return Response(status=status.HTTP_204_NO_CONTENT)


class GroupDecks(views.APIView):
    @extend_schema(responses=serializers.PublicationSerializer(many=True))
    def get(self, request: Request, group_id: int) -> Response:
        learner = learner_of(request)
        group = groups.groups_of(learner).get(pk=group_id)
        decks = for_listing(visible_publications(learner).filter(groups=group)).order_by("title")
        return Response(serializers.PublicationSerializer(decks, many=True).data)


class GroupDeck(views.APIView):
    @extend_schema(responses=_DONE)
    def delete(self, request: Request, group_id: int, publication_id: int) -> Response:
        """Take a deck off a group of your own."""
        groups.take_off_group(
            learner=learner_of(request), group_id=group_id, publication_id=publication_id
        )
        return Response(status=status.HTTP_204_NO_CONTENT)


class AssignmentList(generics.ListAPIView[Assignment]):
    serializer_class = serializers.AssignmentSerializer

    def get_queryset(self) -> QuerySet[Assignment]:
        return groups.assignments_in(groups.groups_of(learner_of(self.request)))

    @extend_schema(request=serializers.AssignSerializer)
    def post(self, request: Request) -> Response:
        """Assign a deck to a group of your own. Assigning it again moves the deadline."""
        chosen = validated(serializers.AssignSerializer, request)
        assignment = groups.assign(learner=learner_of(request), now=timezone.now(), **chosen)
        return Response(self.get_serializer(assignment).data)


class AssignmentDetail(views.APIView):
    @extend_schema(responses=serializers.GroupProgressSerializer)
    def get(self, request: Request, assignment_id: int) -> Response:
        """For the group's owner: each member's progress, and the hardest cards."""
        progress = group_progress(learner=learner_of(request), assignment_id=assignment_id)
        return Response(serializers.GroupProgressSerializer(progress).data)

    @extend_schema(responses=_DONE)
    def delete(self, request: Request, assignment_id: int) -> Response:
        groups.unassign(learner=learner_of(request), assignment_id=assignment_id)
        return Response(status=status.HTTP_204_NO_CONTENT)


urlpatterns = [
    path("groups/", GroupList.as_view(), name="api-groups"),
    path("groups/join/<slug:group_code>/", Joining.as_view(), name="api-join-group"),
    path("groups/<int:group_id>/", GroupDetail.as_view(), name="api-group"),
    path("groups/<int:group_id>/members/", Members.as_view(), name="api-members"),
    path("groups/<int:group_id>/members/<int:member_id>/", Member.as_view(), name="api-member"),
    path("groups/<int:group_id>/decks/", GroupDecks.as_view(), name="api-group-decks"),
    path(
        "groups/<int:group_id>/decks/<int:publication_id>/",
        GroupDeck.as_view(),
        name="api-group-deck",
    ),
    path("assignments/", AssignmentList.as_view(), name="api-assignments"),
    path("assignments/<int:assignment_id>/", AssignmentDetail.as_view(), name="api-assignment"),
]
