"""What a visitor does with the guide."""

from playwright.sync_api import expect

KEY = "sesame+open"
IN_TOWN = {"latitude": 35.00712, "longitude": -40.00491}  # by the observatory


def visit(page, city="Demoville", view=""):
    page.goto(f"guide/{city}#key={KEY.replace('+', '%2B')}{view}")


def heading(page):
    return page.get_by_role("heading", level=1)


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def follow(page, name):
    page.get_by_role("link", name=name).first.click()


def photograph(page, file, button="Take a photo"):
    with page.expect_file_chooser() as opened:
        press(page, button)
    opened.value.set_files(file)
    return opened.value.element


def answered(page, file, name):
    photograph(page, file)
    expect(heading(page)).to_have_text(name)


def listed(page):
    return page.locator("main li strong")


def allow_position(page, position=IN_TOWN):
    page.context.set_geolocation(position)
    page.context.grant_permissions(["geolocation"])


def await_worker(page):
    page.evaluate("navigator.serviceWorker.ready.then(() => true)")
