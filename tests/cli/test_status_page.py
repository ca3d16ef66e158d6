"""The server's page, in Firefox."""

import os
import unittest

from selenium import webdriver
from selenium.webdriver.common.by import By
from server_case import ENDLESS, SERVICES, ServerCase, free_port, needs_services, rows_of, wait_until


@needs_services
class StatusPageTest(ServerCase):
    def open_browser(self):
        options = webdriver.FirefoxOptions()
        options.binary_location = str(SERVICES / "FirefoxApp/firefox")
        options.add_argument("-headless")
        # Loopback is exempt from a proxy, so this keeps the browser from asking anyone else.
        options.set_preference("network.proxy.type", 1)
        for protocol in "http", "ssl":
            options.set_preference(f"network.proxy.{protocol}", "127.0.0.1")
            options.set_preference(f"network.proxy.{protocol}_port", free_port())
        offline = os.environ | {"MOZ_DISABLE_NONLOCAL_CONNECTIONS": "1", "MOZ_CRASHREPORTER_DISABLE": "1"}
        offline["LD_LIBRARY_PATH"] = str(SERVICES.parent / "lib")
        driver = webdriver.FirefoxService(str(SERVICES / "geckodriver"), env=offline)
        return self.enterContext(webdriver.Firefox(options, driver))

    def test_it_lists_queries_and_draws_their_dags_with_users_text_as_text(self):
        self.serve()
        markup = "</code></pre><script>document.title = 1</script><b>&amp;"
        cursor = self.cursor(username="<i>asha")
        cursor.execute("SET my.password=hidden; CREATE TABLE t AS SELECT explode(array(1, 2, 2)) AS n")
        rows_of(cursor, f"SELECT '{markup}', n, count(*) FROM t GROUP BY n")
        self.refusal(cursor, "SELECT `<b>missing`")
        cursor.execute(ENDLESS, async_=True)

        browser = self.open_browser()

        def visit(path):
            """The page's text. The page may renew itself at any time, so it is read in one step."""
            browser.get(f"http://me:{self.password}@127.0.0.1:{self.port}{path}")
            self.assertEqual(browser.find_elements(By.CSS_SELECTOR, "script, b, i, form"), [])
            return wait_until(lambda: browser.execute_script("return document.body?.innerText"))

        running, recent = visit("/").split("Recent")
        self.assertRegex(running, r"5\s+<i>asha\s+running")
        self.assertRegex(recent, r"(?s)4\s.*failed.*3\s.*finished")
        self.assertIn(markup, recent)
        self.assertNotIn("hidden", recent)
        self.assertIn("unknown column '<b>missing'", visit("/query/4"))
        self.assertRegex(visit("/query/3"), r"\nt\s+done\s+1 of 1")
        self.assertGreater(browser.find_element(By.TAG_NAME, "img").get_property("naturalWidth"), 100)
        self.assertRegex(self.page("/query/3.svg")[1], "(?s)default.t .*2 rows out")
        self.assertEqual(self.page("/query/99")[0], 404)


if __name__ == "__main__":
    unittest.main()
