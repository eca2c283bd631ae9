import requests


def logged_in(link):
    """A session that has followed a login link, and pressed its button."""
    session = requests.Session()
    session.get(link)
    session.post(link, {"csrfmiddlewaretoken": session.cookies["csrftoken"]})
    assert "sessionid" in session.cookies
    return session
