import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { Link, useSearchParams } from "wouter";
import { api, body } from "../api/client";
import { Page, Problem, type Status, StatusBadge, STATUSES } from "../ui/parts";
import { useSettled } from "../ui/useSettled";
import { count, spaced } from "../ui/words";
import { useLocations, useSummary } from "./queries";

const PER_PAGE = 50;

export function Inventory() {
  const [params, setParams] = useSearchParams();
  const given = (name: string) => params.get(name) ?? "";
  const page = Number(given("page")) || 1;
  const query = {
    q: useSettled(given("q")) || undefined,
    status: (given("status") || undefined) as Status | undefined,
    category: given("category") || undefined,
    location_id: Number(given("location")) || undefined,
    page,
    per_page: PER_PAGE,
  };
  const {
    data: found,
    error,
    isPlaceholderData,
  } = useQuery({
    queryKey: ["assets", query],
    queryFn: ({ signal }) => body(api.GET("/api/assets", { params: { query }, signal })),
    placeholderData: keepPreviousData,
  });
  const categories = useSummary().data?.by_category.items.flatMap(({ name }) => (name ? [[name, name]] : []));
  const locations = useLocations()?.map(({ id, name }) => [`${id}`, name]);
  const pages = Math.max(Math.ceil((found?.meta.total ?? 0) / PER_PAGE), 1);

  function set(name: string, value: string) {
    const next = new URLSearchParams(params);
    next.delete("page");
    if (value) next.set(name, value);
    else next.delete(name);
    setParams(next, { replace: name === "q" });
  }
  const choice = (name: string, options: string[][] = []) => (
    <select className="field" aria-label={name} value={given(name)} onChange={(event) => set(name, event.target.value)}>
      <option value="">Any {name}</option>
      {options.map(([value, label]) => (
        <option key={value} value={value}>
          {label}
        </option>
      ))}
    </select>
  );

  return (
    <Page
      title="Inventory"
      actions={
        <nav aria-label="Pages" className="flex items-center gap-2">
          <span className="text-soft" role="status">
            {found && `${count(found.meta.total, "asset")}, page ${page} of ${pages.toLocaleString("en")}`}
          </span>
          <button className="button" disabled={page <= 1} onClick={() => set("page", `${page - 1}`)}>
            Previous
          </button>
          <button className="button" disabled={page >= pages} onClick={() => set("page", `${page + 1}`)}>
            Next
          </button>
        </nav>
      }
    >
      <div className="grid grid-cols-2 gap-2 md:grid-cols-[2fr_1fr_1fr_1fr]">
        <input
          className="field"
          type="search"
          aria-label="Search"
          placeholder="Name, tag or serial"
          maxLength={200}
          value={given("q")}
          onChange={(event) => set("q", event.target.value)}
        />
        {choice(
          "status",
          Object.keys(STATUSES).map((status) => [status, spaced(status)]),
        )}
        {choice("category", categories)}
        {choice("location", locations)}
      </div>
      <Problem error={error} />
      {found && (
        <div className="card overflow-x-auto" aria-busy={isPlaceholderData}>
          <table className="grid-table whitespace-nowrap [&_td]:max-w-64 [&_td]:truncate">
            <thead>
              <tr>
                {["Tag", "Name", "Status", "Category", "Model", "Location", "Custodian", "Warranty"].map((name) => (
                  <th key={name} scope="col">
                    {name}
                  </th>
                ))}
              </tr>
            </thead>
            <tbody>
              {found.data.map((asset) => (
                <tr key={asset.id} className="hover:bg-sunken">
                  <td>
                    <Link className="link font-mono text-xs" href={`/inventory/${asset.id}`}>
                      {asset.tag}
                    </Link>
                  </td>
                  <td className="font-medium">{asset.name}</td>
                  <td>
                    <StatusBadge status={asset.status} />{" "}
                    {asset.days_overdue > 0 && <span className="text-bad text-xs">{asset.days_overdue} d late</span>}
                  </td>
                  <td>{asset.category}</td>
                  <td>{asset.model}</td>
                  <td>{asset.location?.name}</td>
                  <td>{asset.custodian?.name}</td>
                  <td className="tabular-nums">{asset.warranty_until}</td>
                </tr>
              ))}
            </tbody>
          </table>
          {found.data.length === 0 && <p className="text-soft p-6 text-center">No asset matches.</p>}
        </div>
      )}
    </Page>
  );
}
