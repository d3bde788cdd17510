// What this device keeps in IndexedDB:
//   outbox   changes that the server has not acknowledged, each marked with its owner
//   journal  recent changes, sent or not, with what undoing them needs
//   stock    today's and tomorrow's cards, for when there is no network
let opening;

function database() {
  opening ??= new Promise((resolve, reject) => {
    const request = indexedDB.open("cairn", 1);
    request.onupgradeneeded = () => {
      request.result.createObjectStore("outbox", { keyPath: "seq" });
      request.result.createObjectStore("journal", { keyPath: "seq", autoIncrement: true });
      request.result.createObjectStore("stock");
    };
    request.onsuccess = () => {
      // Phones drop the connection of a page that has been in the background.
      request.result.onclose = () => (opening = undefined);
      resolve(request.result);
    };
    request.onerror = () => reject(request.error);
  });
  return opening;
}

// Runs `work` on the named stores in one transaction, and gives the results of the requests
// that it returns once the transaction is on the disk.
async function transact(mode, names, work) {
  const transaction = (await database()).transaction(names, mode, { durability: "strict" });
  const requests = work(...names.map((name) => transaction.objectStore(name)));
  return new Promise((resolve, reject) => {
    transaction.oncomplete = () => resolve([requests ?? []].flat().map(({ result }) => result));
    transaction.onabort = () => reject(transaction.error);
  });
}

export const read = (names, work) => transact("readonly", names, work);
export const write = (names, work) => transact("readwrite", names, work);
