import static support.Show.*;

import org.jsoup.Jsoup;
import org.jsoup.nodes.*;
import org.jsoup.safety.Safelist;

public class WithJsoup {
    public static void main(String[] args) {
        Document page = Jsoup.parse("<title>T &amp; &eacute;</title><p class=a>One<b>two<p>three</b><table><td><a href=/x>4</table><script>1<2</script>");
        show(page.title(), page.select("p.a > b, td a[href^=/]").eachText(), page.select("p:matches(thr.e)").size());
        page.body().appendElement("ul").append("<li>é<li>€").attr("data-n", "\"2\"");
        show(page.outerHtml());
        show(Jsoup.clean("<i onclick=x>kept</i><iframe>gone</iframe>", Safelist.simpleText()));
        attempt(() -> page.select("p:nonsense"));
    }
}
