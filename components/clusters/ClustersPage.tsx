'use client';

import { useState } from 'react';
import { useClusters } from '../data/runs';
import { Button } from '../ui/Button';
import { Page } from '../ui/Page';
import { Unloaded } from '../ui/Placeholder';
import { ClusterCard } from './ClusterCard';
import { ClusterForm } from './ClusterForm';

export function ClustersPage() {
  const query = useClusters();
  const [form, setForm] = useState<{ name?: string } | null>(null);
  return (
    <Page
      title="Clusters"
      tools={
        <Button look="primary" onClick={() => setForm({})}>
          Connect a cluster
        </Button>
      }
    >
      {!query.data && <Unloaded what="the clusters" query={query} />}
      {query.data?.map((cluster) => (
        <ClusterCard key={cluster.name} cluster={cluster} onEdit={() => setForm({ name: cluster.name })} />
      ))}
      {form && <ClusterForm name={form.name} onClose={() => setForm(null)} />}
    </Page>
  );
}
