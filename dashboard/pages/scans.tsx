import { useLayoutEffect, useRef } from 'preact/hooks';
import { LIMITS } from '../../core/contract/limits';
import type { ScanList } from '../../core/contract/scan-list';
import { call } from '../api';
import { EraseSubject } from '../components/erase-subject';
import { FilterForm } from '../components/filter-form';
import { Heading } from '../components/page';
import { ScanTable } from '../components/scan-table';
import { Async, Empty } from '../components/states';
import { backOff, useLoaded } from '../hooks';
import {
  apiQuery,
  type Filters,
  hashIn,
  lastList,
  listAddress,
  parseFilters,
  queryString,
} from '../scan-filters';
import { useMay } from '../session';

const PAGE_SCANS = LIMITS.scansPerPageByDefault;

/** The service reads only so many scans for one answer. Past this many answers, the reader decides to go on. */
const REQUESTS_PER_PAGE = 10;

type Page = ScanList & { requests: number };

async function readPage(filters: Filters, isByName = false): Promise<Page> {
  const page: Page = { scans: [], next_cursor: filters.cursor ?? null, requests: 0 };
  do {
    const query = {
      ...apiQuery(filters, isByName),
      cursor: page.next_cursor,
      limit: PAGE_SCANS - page.scans.length,
    };
    const { scans, next_cursor } = await call<ScanList>('GET', `v1/scans?${queryString(query)}`);
    page.scans.push(...scans);
    page.next_cursor = next_cursor;
    page.requests++;
  } while (page.next_cursor && page.scans.length < PAGE_SCANS && page.requests < REQUESTS_PER_PAGE);
  // A file can be named by a hash that is not its own.
  return page.scans.length === 0 && !isByName && hashIn(filters.search) ? readPage(filters, true) : page;
}

/** A long search is too costly to repeat unasked. */
function refreshMs({ scans, requests }: Page, unchangedMs: number): number | undefined {
  if (requests > 1) return undefined;
  const isBusy = scans.some(({ status }) => status === 'pending' || status === 'scanning');
  return backOff(unchangedMs, isBusy ? 3000 : 10_000);
}

/** A cursor leads only to older scans, so the way back is remembered: for each page's address, the one before. */
const newerPages = new Map<string, string>();

/** The row that was last opened, and its page as it was, so that Back finds the place at once. */
let left: { address: string; page?: Page; link: string; scrollY: number } | undefined;

function NoScans({ filters, hasMore }: { filters: Filters; hasMore: boolean }) {
  if (hasMore) return <Empty title="No match so far">Older scans have not been searched yet.</Empty>;
  if (filters.cursor) return <Empty title="No more scans">This is the end of the list.</Empty>;
  return Object.keys(filters).length > 0 ? (
    <Empty title="No match">
      No scan meets these filters. <a href="#/scans">Clear the filters</a>
    </Empty>
  ) : (
    <Empty title="No scans yet">
      <a href="#/">Scan a file</a>, or <a href="#/settings">call the API</a>.
    </Empty>
  );
}

function Results({ filters }: { filters: Filters }) {
  const address = listAddress(filters);
  const place = useRef(left?.address === address ? left : undefined).current;
  const loaded = useLoaded(() => readPage(filters), refreshMs, place?.page);
  const mayErase = useMay('erase');
  useLayoutEffect(() => {
    left = undefined;
    if (!place) return;
    [...document.links].find(({ hash }) => hash === place.link)?.focus({ preventScroll: true });
    scrollTo(0, place.scrollY);
  }, []);
  const noteLeaving = (link: string) => {
    left = { address, page: loaded.data, link, scrollY };
  };
  const next = loaded.data?.next_cursor;
  const older = next && listAddress({ ...filters, cursor: next });
  if (older) newerPages.set(older, address);
  const newer = newerPages.get(address);
  return (
    <>
      {filters.subject && mayErase && <EraseSubject subject={filters.subject} onStarted={loaded.reload} />}
      <div class="card">
        <Async loaded={loaded}>
          {({ scans }) =>
            scans.length > 0 ? (
              <ScanTable scans={scans} onOpen={noteLeaving} />
            ) : (
              <NoScans filters={filters} hasMore={Boolean(older)} />
            )
          }
        </Async>
        {(filters.cursor || older) && (
          <div class="row pager">
            {filters.cursor && <a href={listAddress({ ...filters, cursor: undefined })}>Newest</a>}
            {newer && <a href={newer}>Newer</a>}
            {older && (
              <a href={older}>{loaded.data?.scans.length === PAGE_SCANS ? 'Older' : 'Search older scans'}</a>
            )}
          </div>
        )}
      </div>
    </>
  );
}

export function ScansPage({ query }: { query: string }) {
  const filters = parseFilters(query);
  lastList.address = listAddress(filters);
  return (
    <>
      <Heading key={filters.cursor ?? 'first'} title="Scans">
        Every scan of this account, newest first.
      </Heading>
      <FilterForm filters={filters} />
      <Results key={lastList.address} filters={filters} />
    </>
  );
}
