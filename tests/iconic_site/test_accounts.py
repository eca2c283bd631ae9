from datetime import timedelta
from urllib.parse import urlsplit

import pytest
from django.contrib.auth import get_user
from django.contrib.auth.models import User
from django.test import Client

from iconic_site.accounts.links import admin_login_link, issue

pytestmark = pytest.mark.django_db

NEW_COLLEAGUE = {"username": "new", "password1": "tall grey tower", "password2": "tall grey tower"}


def path_of(link):
    return urlsplit(link).path


def test_login_link_works_once(client):
    link = path_of(admin_login_link())
    client.post(link)
    assert get_user(client).is_superuser

    stranger = Client()
    assert stranger.post(link).status_code == 410
    assert not get_user(stranger).is_authenticated


def test_previewing_a_login_link_does_not_spend_it(client):
    link = path_of(admin_login_link())
    client.get(link)
    assert not get_user(client).is_authenticated
    assert client.post(link).status_code == 302


def test_expired_link_lets_nobody_in(client, admin_user):
    assert client.post(path_of(issue(timedelta(seconds=-1), admin_user))).status_code == 410


def test_built_in_admin_has_no_password():
    admin_login_link()
    assert not User.objects.get().has_usable_password()


@pytest.mark.parametrize("role", ["researcher", "admin"])
def test_invited_colleague_joins_in_their_role(admin_client, client, role):
    link = path_of(admin_client.post("/account/invite/", {"role": role}).context["link"])
    client.post(link, NEW_COLLEAGUE)
    colleague = get_user(client)
    assert (colleague.is_staff, colleague.is_superuser) == (True, role == "admin")
    assert Client().post(link, NEW_COLLEAGUE | {"username": "second"}).status_code == 410


def test_weak_password_leaves_the_invitation_unspent(client):
    link = path_of(issue(timedelta(days=1)))
    weak = client.post(link, NEW_COLLEAGUE | {"password1": "password", "password2": "password"})
    assert b"too common" in weak.content
    assert client.post(link, NEW_COLLEAGUE).status_code == 302


def test_colleague_cannot_take_the_built_in_admins_name(client):
    client.post(path_of(issue(timedelta(days=1))), NEW_COLLEAGUE | {"username": "admin"})
    admin_login_link()
    assert not get_user(client).is_superuser


def test_removed_colleague_is_logged_out(admin_client, researcher_client):
    colleague = get_user(researcher_client)
    admin_client.post(f"/account/colleagues/{colleague.pk}/", {"action": "remove"})
    assert researcher_client.get("/").url.startswith("/login/")


def test_removed_colleagues_name_is_free_and_their_link_is_void(admin_client, client):
    client.post(path_of(issue(timedelta(days=1))), NEW_COLLEAGUE)
    first = get_user(client)
    link = issue(timedelta(days=1), first)
    admin_client.post(f"/account/colleagues/{first.pk}/", {"action": "remove"})
    assert client.post(path_of(link)).status_code == 410
    client.post(path_of(issue(timedelta(days=1))), NEW_COLLEAGUE)
    assert get_user(client).username == first.username


def test_admin_cannot_remove_themselves(admin_client, admin_user):
    response = admin_client.post(f"/account/colleagues/{admin_user.pk}/", {"action": "remove"})
    assert response.status_code == 404


def test_guessing_one_password_is_stopped_but_classmates_are_not(client):
    def attempt(name):
        return client.post("/login/", {"username": name, "password": "guess"}).status_code

    assert [attempt("admin") for _ in range(11)] == [200] * 10 + [429]
    assert {attempt(f"student{n}") for n in range(40)} == {200}
